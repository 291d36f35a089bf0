-- Renews an annotator's leases for request.seconds, or releases them if that is 0.

local chosen = {}
for _, bag in ipairs(request.bags or {}) do
  chosen[bag] = true
end

local changed = {}
for _, lease in ipairs(live_leases()) do
  if lease.annotator == request.annotator and (not request.bags or chosen[lease.bag]) then
    local name = lease_name(lease.bag, lease.annotator)
    if request.seconds == 0 then
      lease.expires_at = now
      end_lease(name)
      redis.call('HINCRBY', key('counts'), 'releases', 1)
    else
      lease.expires_at = math.max(lease.expires_at, now + request.seconds * 1000)
      redis.call('ZADD', key('leases'), lease.expires_at, name)
    end
    changed[#changed + 1] = lease
  end
end
return cjson.encode({ leases = changed })
