-- Renews request.annotator's leases on request.bags, or all of them. With request.retake, also those that have ended.

local annotator, is_due, renewed = request.annotator, {}, {}
for _, bag in ipairs(request.bags or {}) do
  is_due[bag] = true
end

take_stock()
for _, lease in ipairs(leases) do
  if lease.annotator == annotator and (not request.bags or is_due[lease.bag]) then
    lease.expires_at = math.max(lease.expires_at, now + (request.seconds or settings.lease_seconds) * 1000)
    grant(leased_query(lease.bag, annotator), annotator, lease.expires_at)
    is_due[lease.bag], renewed[#renewed + 1] = nil, lease
  end
end
for _, bag in ipairs(request.retake and request.bags or {}) do
  renewed[#renewed + 1] = is_due[bag] and take_back(bag, annotator) or nil
end
return cjson.encode({ leases = renewed })
