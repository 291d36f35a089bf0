-- Who holds which bag.

-- Ends those that ran out, or whose bag needs no more answers.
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

-- Whether the annotator may have a bag that this many others hold, given request.answers_per_bag.
local function has_room(bag, annotator, holders)
  if state_of(bag) ~= 'open' then
    return false
  end
  local voted, taken = {}, holders
  for _, answer in ipairs(standing_answers(bag)) do
    if answer.annotator == annotator then
      return false
    elseif answer.action == 'label' and not voted[answer.annotator] then
      voted[answer.annotator], taken = true, taken + 1
    end
  end
  -- After a change of answers_per_bag, a bag can have enough votes and still need one answer to settle it.
  return taken < request.answers_per_bag or holders == 0
end
