-- The one place that decides who may have which bag. The worker only ranks the bags that nobody has started.

local settings = read_settings()
local shortlist = cjson.decode(published('shortlist') or '{"chosen": [], "predictions": {}, "held_back": []}')

-- The audit's bags are asked first. The bags that joined its groups are not asked. Neither kind trains the model.
local audit, is_audited, is_held_back = redis.call('LRANGE', key('audit'), 0, -1), {}, {}
for _, bag in ipairs(audit) do
  is_audited[tonumber(bag)] = true
end
for _, bag in ipairs(#audit > 0 and shortlist.held_back or {}) do
  is_held_back[bag] = not is_audited[bag] or nil
end

local function is_half_answered(bag)
  return redis.call('SISMEMBER', key('half-answered'), bag) == 1
end

-- The label budget binds only where it alone is enough to stop.
local function label_budget()
  local rules = settings.stopping
  for name, value in pairs(rules.combine == 'all' and rules or {}) do
    if name ~= 'combine' and name ~= 'label_budget' and value ~= cjson.null then
      return nil
    end
  end
  return tonumber(rules.label_budget)
end

-- A bag takes a place in the budget when it is first handed out, so no batch or team overspends it.
local budget = label_budget()

local function has_place_when_unleased(bag)
  return not budget or is_audited[bag] or is_held_back[bag] or is_half_answered(bag)
end

local leases, lessees, labels_left, places_left

-- Looks up who has what, and what is left of the budget. All that follows goes by the last look.
local function take_stock()
  leases, lessees, labels_left, places_left = live_leases(), {}, math.huge, math.huge
  for _, lease in ipairs(leases) do
    lessees[lease.bag] = { lease.annotator, unpack(lessees[lease.bag] or {}) }
  end
  if not budget then
    return
  end
  labels_left = budget - count('labeled') - redis.call('SCARD', key('dismissed'))
  places_left = labels_left - count('review') - redis.call('SCARD', key('half-answered'))
  for _, aside in ipairs({ is_audited, is_held_back }) do
    for bag in pairs(aside) do
      local state = state_of(bag)
      local is_counted = state == 'labeled' or state == 'review' or is_half_answered(bag)
      labels_left, places_left = labels_left + (state == 'labeled' and 1 or 0), places_left + (is_counted and 1 or 0)
    end
  end
  for bag in pairs(lessees) do
    places_left = places_left - (has_place_when_unleased(bag) and 0 or 1)
  end
end

local function has_place(bag)
  return lessees[bag] or has_place_when_unleased(bag)
end

-- Where the session asks about instances: the one that others have started on, or else the model's choice.
local function instance_to_ask(bag)
  if settings.ask ~= 'instances' or is_audited[bag] then
    return nil
  end
  for _, answer in ipairs(answers_in_play(standing_answers(bag))) do
    if is_opinion(answer) then
      return answer.about
    end
  end
  if lessees[bag] then
    return leased_query(bag, lessees[bag][1]).instance
  end
  return (shortlist.instances or {})[tostring(bag)]
end

-- Why the annotator cannot have the bag now: 'closed' to them, 'leased' to enough others, or nothing.
local function obstacle(bag, annotator)
  if state_of(bag) ~= 'open' or is_held_back[bag] then
    return 'closed'
  end
  local involved, taken = {}, 0
  for _, answer in ipairs(answers_in_play(standing_answers(bag))) do
    if answer.annotator == annotator then
      return 'closed'
    elseif is_opinion(answer) and not involved[answer.annotator] then
      involved[answer.annotator], taken = true, taken + 1
    end
  end
  for _, lessee in ipairs(lessees[bag] or {}) do
    if lessee == annotator then
      return 'closed'
    end
  end
  -- After a change of answers_per_bag, a bag can have enough votes and still need one answer to settle it.
  if lessees[bag] and taken + #lessees[bag] >= settings.answers_per_bag then
    return 'leased'
  end
end

-- Up to `size` more bags for one annotator, taken from what is offered in turn.
local function new_hand(annotator, size)
  local hand, was_offered, places = { picks = {}, met = {} }, {}, places_left

  function hand.is_full()
    return #hand.picks >= size
  end

  -- What stands in the way of a bag, which is also noted in `met`.
  function hand.check(bag)
    local cause = was_offered[bag] and 'closed' or obstacle(bag, annotator)
    cause = cause or (places < 1 and not has_place(bag) and 'budget' or nil)
    hand.met[cause or 'free'] = true
    return cause
  end

  function hand.offer(bags, reason, is_eligible)
    for _, listed in ipairs(bags) do
      local bag = tonumber(listed)
      if hand.is_full() then
        return
      end
      local instance = instance_to_ask(bag)
      if (not is_eligible or is_eligible(bag)) and not is_dismissed(bag, instance) and not hand.check(bag) then
        was_offered[bag], places = true, places - (has_place(bag) and 0 or 1)
        table.insert(hand.picks, { bag = bag, reason = reason, instance = instance })
      end
    end
  end

  -- The audit comes first, then the bags that others have started, and of those the ones that cost no place.
  function hand.offer_started_bags()
    hand.offer(audit, 'audit')
    if shortlist.stopped then
      return
    end
    local started = redis.call('ZDIFF', 2, key('voted'), seen_key(annotator))
    for _, lease in ipairs(leases) do
      started[#started + 1] = lease.bag
    end
    hand.offer(started, 'second_opinion', has_place)
    hand.offer(started, 'second_opinion')
  end

  return hand
end

-- Leases a bag to an annotator who had it before, if it is still free. Where the budget is full and they
-- `may_swap`, they give up the last bag that they were handed for it.
local function take_back(bag, annotator, may_swap, instance)
  if obstacle(bag, annotator) then
    return nil
  end
  if places_left < 1 and not has_place(bag) then
    local last
    for _, lease in ipairs(leases) do
      local frees_a_place = #(lessees[lease.bag] or {}) == 1 and not has_place_when_unleased(lease.bag)
      local query = lease.annotator == annotator and frees_a_place and leased_query(lease.bag, annotator)
      last = query and (not last or (query.order or 0) > (last.order or 0)) and query or last
    end
    if not (may_swap and last) or places_left < 0 then
      return nil
    end
    end_lease(lease_name(last.bag, annotator))
    lessees[last.bag], places_left = nil, places_left + 1
  end
  places_left = places_left - (has_place(bag) and 0 or 1)
  instance = instance or instance_to_ask(bag)
  lessees[bag] = { annotator, unpack(lessees[bag] or {}) }
  local expires_at = now + settings.lease_seconds * 1000
  grant({ bag = bag, order = 0, instance = instance }, annotator, expires_at)
  return { bag = bag, annotator = annotator, expires_at = expires_at }
end
