-- Ends request.annotator's leases on request.bags, or all of them. With request.tab, only where no other tab is left.

local annotator, is_chosen, released = request.annotator, {}, {}
for _, bag in ipairs(request.bags or {}) do
  is_chosen[bag] = true
end

for _, lease in ipairs(live_leases()) do
  if lease.annotator == annotator and (not request.bags or is_chosen[lease.bag]) then
    local query = leased_query(lease.bag, annotator)
    local tabs = request.tab and query.tabs or {}
    tabs[request.tab or ''] = nil
    if next(tabs) then
      save_query(query, annotator)
    else
      end_lease(lease_name(lease.bag, annotator))
      lease.expires_at, released[#released + 1] = now, lease
    end
  end
end
return cjson.encode({ leases = released })
