-- The live leases, with those that ran out or whose bag needs no more answers ended.

local function live_leases()
  local live, stored = {}, redis.call('ZRANGE', key('leases'), 0, -1, 'WITHSCORES')
  for i = 1, #stored, 2 do
    local bag, annotator = string.match(stored[i], '^(%d+):(.*)$')
    local expires_at = tonumber(stored[i + 1])
    if expires_at <= now or state_of(bag) ~= 'open' then
      end_lease(stored[i])
    else
      live[#live + 1] = { bag = tonumber(bag), annotator = annotator, expires_at = expires_at }
    end
  end
  return live
end
