-- Leases request.n bags to request.annotator, or tells the caller to wait for a worker first.
-- On a caller's later attempts, request.version and request.signal are those of its first reply.

local ASKER_REFRESH_MS = 60 * 1000
local FALLBACK_SCAN = 5000

local annotator, n = request.annotator, request.n
local model = model_status()
local wanted_version = request.version or model.version
local behind = model.model_version < wanted_version
local shortlist = cjson.decode(published('shortlist') or '{"entries": [], "drained": {}}')

local listed = {}
for _, entry in ipairs(shortlist.entries) do
  listed[entry.bag] = entry
end

local function is_audited(bag)
  return listed[bag] and listed[bag].reason == 'audit'
end

-- A bag takes a label from the budget when it is first handed out, so no batch or team overspends it.
local budget = tonumber(shortlist.budget) or math.huge
local labels_left = budget - count('labeled') - count('review') - redis.call('SCARD', key('half-answered'))
local holders, mine, chosen, over_budget = {}, {}, {}, false

local function takes_a_label(bag)
  return budget < math.huge
    and not (holders[bag] or is_audited(bag))
    and redis.call('SISMEMBER', key('half-answered'), bag) == 0
end

for _, lease in ipairs(live_leases()) do
  labels_left = labels_left - (takes_a_label(lease.bag) and 1 or 0)
  holders[lease.bag] = (holders[lease.bag] or 0) + 1
  if lease.annotator == annotator and (listed[lease.bag] or not shortlist.stopped) then
    local stored = redis.call('HGET', key('leased-queries'), lease_name(lease.bag, annotator))
    local held = stored and cjson.decode(stored) or { bag = lease.bag, order = 0 }
    held.expires_at = lease.expires_at
    held.prediction = (listed[lease.bag] or held).prediction
    held.reason = is_audited(lease.bag) and 'audit' or held.reason or (listed[lease.bag] or {}).reason or 'random'
    mine[lease.bag], chosen[#chosen + 1] = true, held
  end
end
table.sort(chosen, function(one, other)
  return one.order < other.order
end)
local needs = math.max(n - #chosen, 1)

local function can_take(bag)
  return not mine[bag] and has_room(bag, annotator, holders[bag] or 0)
end

local function offer(entry)
  if #chosen < n and can_take(entry.bag) then
    local cost = takes_a_label(entry.bag) and 1 or 0
    if cost > 0 and labels_left < cost then
      over_budget = true
    else
      chosen[#chosen + 1], labels_left = entry, labels_left - cost
    end
  end
end

for _, entry in ipairs(shortlist.entries) do
  offer(entry)
end

local function note_asker(still_needs)
  local noted = cjson.decode(redis.call('HGET', key('askers'), annotator) or '{"at": 0}')
  if noted.needs ~= still_needs or now - noted.at > ASKER_REFRESH_MS then
    redis.call('HSET', key('askers'), annotator, cjson.encode({ needs = still_needs, at = now }))
  end
end

-- Leases come and go without a new version, so only a shortlist made during this call can say "no more",
-- and only if no bag was given back while it was being made.
local is_fresh = request.signal and request.signal ~= model.signal and shortlist.releases == count('releases')
local drained = is_fresh and (over_budget and shortlist.drained_by_budget or shortlist.drained)[annotator]
if over_budget and model.model_version < model.version and redis.call('HEXISTS', key('info'), 'audit') == 1 then
  drained = false -- an audit answer counts at once, but only the next shortlist adds its place to the budget
end
local complete = not behind and (#chosen >= n or drained)
if not complete and not request.last_attempt then
  note_asker(needs)
  return cjson.encode({ model = model })
end

-- No worker has answered. Any open bag is better than an annotator with nothing to do.
local searched_all = false
if not complete and #chosen == 0 and not shortlist.stopped then
  local bags = count('bags')
  local start = tonumber(redis.sha1hex(model.version .. annotator):sub(1, 8), 16)
  for step = 1, math.min(bags, FALLBACK_SCAN) do
    offer({ bag = (start + step) % bags, reason = 'random' })
  end
  searched_all = bags <= FALLBACK_SCAN
end

local queries, expires_at = {}, now + request.seconds * 1000
for position = 1, math.min(#chosen, n) do
  local query = chosen[position]
  local name = lease_name(query.bag, annotator)
  if not query.order then
    query.order = redis.call('HINCRBY', key('counts'), 'leases', 1)
    redis.call('HSET', key('leased-queries'), name, cjson.encode(query))
  end
  if not query.expires_at or (request.extend and query.expires_at < expires_at) then
    query.expires_at = expires_at
    redis.call('ZADD', key('leases'), expires_at, name)
  end
  queries[position] = query
end
note_asker(1)

local status
if #queries > 0 then
  status = 'ok'
elseif complete then
  status = drained
elseif shortlist.stopped or count('labeled') >= budget then
  status = 'stopped'
elseif over_budget then
  status = 'all_leased'
elseif searched_all then
  status = next(holders) and 'all_leased' or 'exhausted'
end
return cjson.encode({ status = status, queries = queries, stale = not complete, model = model })
