-- What the next shortlist must hold to serve everyone who has asked lately, and request.spare newcomers.

local FORGET_MS = 5 * 60 * 1000
local REFRESHED_LEASES = 16 -- past this many, a leased bag keeps the prediction that it was handed out with
local NEWCOMER = '\n' -- a name that has seen nothing

local wishes, to_explain = {}, {}

local function explain_started_bags(annotator, size)
  local hand = new_hand(annotator, size)
  hand.offer_started_bags()
  for _, pick in ipairs(hand.picks) do
    to_explain[#to_explain + 1] = not is_audited[pick.bag] and pick.bag or nil
  end
end

take_stock()
shortlist.stopped = false -- the new shortlist may lift the stop
local askers = redis.call('HGETALL', key('askers'))
for i = 1, #askers, 2 do
  local annotator, asker = askers[i], cjson.decode(askers[i + 1])
  if now - asker.at > FORGET_MS then
    redis.call('HDEL', key('askers'), annotator)
  else
    local skipped = redis.call('ZDIFF', 2, seen_key(annotator), key('voted'))
    wishes[#wishes + 1] = { size = asker.needs, without = skipped }
    explain_started_bags(annotator, asker.needs + request.spare)
  end
end
explain_started_bags(NEWCOMER, request.spare)

local started = redis.call('ZRANGE', key('voted'), 0, -1)
for position, lease in ipairs(leases) do
  started[#started + 1] = lease.bag
  to_explain[#to_explain + 1] = position <= REFRESHED_LEASES and not is_audited[lease.bag] and lease.bag or nil
end
return cjson.encode({ wishes = wishes, started = started, to_explain = to_explain, leases = leases })
