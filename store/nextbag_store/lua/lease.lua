-- Leases request.n bags to request.annotator, or tells the caller to wait for a worker first.
-- On a caller's later attempts, request.version is that of its first reply.

local ASKER_REFRESH_MS = 60 * 1000
local FALLBACK_SCAN = 5000

local annotator, model = request.annotator, model_status()

-- The worker ranks enough bags for everyone who has asked lately.
local function note_asker(needs)
  local noted = cjson.decode(redis.call('HGET', key('askers'), annotator) or '{"at": 0}')
  if noted.needs ~= needs or now - noted.at > ASKER_REFRESH_MS then
    redis.call('HSET', key('askers'), annotator, cjson.encode({ needs = needs, at = now }))
  end
end

take_stock()
local queries, expiry = {}, {}
for _, lease in ipairs(leases) do
  if lease.annotator == annotator and (is_audited[lease.bag] or not shortlist.stopped) then
    table.insert(queries, leased_query(lease.bag, annotator))
    expiry[lease.bag] = lease.expires_at
  end
end
table.sort(queries, function(one, other)
  return (one.order or 0) < (other.order or 0)
end)

local hand = new_hand(annotator, request.n - #queries)
hand.offer_started_bags()
hand.offer(shortlist.stopped and {} or shortlist.chosen, shortlist.reason)

-- The shortlist will do if it has a prediction for each pick, and a longer one could add nothing.
local will_do = model.model_version >= (request.version or model.version)
for _, pick in ipairs(hand.picks) do
  will_do = will_do and (is_audited[pick.bag] or shortlist.predictions[tostring(pick.bag)] ~= nil)
end
if will_do and not (hand.is_full() or shortlist.stopped or hand.met.budget) then
  will_do = shortlist.left_over ~= nil
  for _, bag in ipairs(shortlist.left_over or {}) do
    will_do = will_do and hand.check(bag) ~= nil
  end
end
if not will_do and not request.last_attempt then
  note_asker(math.max(request.n - #queries, 1))
  return cjson.encode({ model = model })
end

-- No worker has answered. Any open bag is better than an annotator with nothing to do.
local has_seen_all = will_do
if not will_do and #queries + #hand.picks == 0 and not shortlist.stopped then
  local bags, scan = count('bags'), {}
  local start = tonumber(redis.sha1hex(model.version .. annotator):sub(1, 8), 16)
  for step = 1, math.min(bags, FALLBACK_SCAN) do
    scan[step] = (start + step) % bags
  end
  hand.offer(scan, 'random')
  has_seen_all = bags <= FALLBACK_SCAN
end

local shown, expires_at = {}, now + (request.seconds or settings.lease_seconds) * 1000
for position = 1, math.min(#queries + #hand.picks, request.n) do
  local query = queries[position] or hand.picks[position - #queries]
  local bag = query.bag
  query.prediction = shortlist.predictions[tostring(bag)] or query.prediction
  if not expiry[bag] or (request.seconds and expiry[bag] < expires_at) then
    expiry[bag] = expires_at
    grant(query, annotator, expires_at)
  else
    note_tab(query, annotator)
  end
  shown[position] = { bag = bag, expires_at = expiry[bag], reason = 'audit' }
  if not is_audited[bag] then -- an annotator who saw the guess for an audit bag would flatter the model
    shown[position].reason = query.reason or shortlist.reason or 'random'
    shown[position].prediction, shown[position].instance = query.prediction, query.instance
  end
end
note_asker(1)

local status
if #shown > 0 then
  status = 'ok'
elseif shortlist.stopped or labels_left <= 0 then
  status = 'stopped'
elseif hand.met.budget or (has_seen_all and hand.met.leased) then
  status = 'all_leased'
elseif has_seen_all then
  status = 'exhausted'
end
return cjson.encode({ status = status, queries = shown, stale = not will_do, model = model })
