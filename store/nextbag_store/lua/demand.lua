-- Who holds which bag, and how many more bags each recent asker needs.

local FORGET_MS = 5 * 60 * 1000

local needs, askers = {}, redis.call('HGETALL', key('askers'))
for i = 1, #askers, 2 do
  local asker = cjson.decode(askers[i + 1])
  if now - asker.at > FORGET_MS then
    redis.call('HDEL', key('askers'), askers[i])
  else
    needs[askers[i]] = asker.needs
  end
end
return cjson.encode({ leases = live_leases(), needs = needs, releases = count('releases') })
