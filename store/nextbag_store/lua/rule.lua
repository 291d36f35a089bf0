-- The one rule that turns answers into labels. Each event records the outcome, so nothing else applies it.
-- A label is its class indices in order, joined by commas: "1", "0,2", or "" for none of the classes.

local function classes_of(label)
  return string.gmatch(label, '%d+')
end

-- Each class needs more than half of the votes. An even split is for an admin to settle.
local function majority(votes, voters)
  local support, winners = {}, {}
  for _, label in pairs(votes) do
    for class in classes_of(label) do
      support[class] = (support[class] or 0) + 1
    end
  end
  for class, backers in pairs(support) do
    if backers * 2 > voters then
      winners[#winners + 1] = tonumber(class)
    elseif backers * 2 == voters then
      return 'review'
    end
  end
  if #winners == 0 and redis.call('HGET', key('info'), 'multi_label') == '0' then
    return 'review'
  end
  table.sort(winners)
  return 'labeled', table.concat(winners, ',')
end

-- The latest final answer stands; failing that, the latest one that needs no second opinion.
local function settle(answers)
  local votes, voters, needed, decisive, final = {}, 0, nil, nil, nil
  for _, answer in ipairs(answers) do
    if answer.action == 'exclude' then
      return 'excluded'
    elseif answer.action == 'label' and answer.final then
      final = answer.label
    elseif answer.action == 'label' and answer.needed == 1 then
      decisive = answer.label
    elseif answer.action == 'label' then
      voters = voters + (votes[answer.annotator] and 0 or 1)
      votes[answer.annotator], needed = answer.label, answer.needed
    end
  end
  if final or decisive then
    return 'labeled', final or decisive
  elseif needed and voters >= needed then
    return majority(votes, voters)
  end
  return 'open'
end

local function has_action(answers, action)
  for _, answer in ipairs(answers) do
    if answer.action == action then
      return true
    end
  end
  return false
end

local function tally(state, label, step)
  if state ~= 'open' then
    redis.call('HINCRBY', key('counts'), state, step)
  end
  for class in classes_of(label or '') do
    redis.call('HINCRBY', key('counts'), 'class:' .. class, step)
  end
end

local function set_or_clear(name, bag, value)
  if value then
    redis.call('HSET', key(name), bag, value)
  else
    redis.call('HDEL', key(name), bag)
  end
end

-- Stores what a bag's standing answers now amount to, and logs the event that changed them.
local function conclude(event, answers)
  local bag = event.bag
  tally(state_of(bag), redis.call('HGET', key('labels'), bag), -1)
  event.bag_state, event.bag_label = settle(answers)
  tally(event.bag_state, event.bag_label, 1)
  set_or_clear('standing', bag, #answers > 0 and cjson.encode(answers))
  set_or_clear('states', bag, event.bag_state ~= 'open' and event.bag_state)
  set_or_clear('labels', bag, event.bag_label)
  if event.bag_state == 'review' then
    redis.call('ZADD', key('review'), bag, bag)
  else
    redis.call('ZREM', key('review'), bag)
  end
  -- A bag that was skipped may never be finished, so it holds no place in the label budget.
  local half = event.bag_state == 'open' and has_action(answers, 'label') and not has_action(answers, 'skip')
  redis.call(half and 'SADD' or 'SREM', key('half-answered'), bag)
  return append(event)
end

local function says_the_same(one, other)
  return one.action == other.action and one.label == other.label and one.annotator == other.annotator
end

local function answer_with_ref(ref)
  local id = ref and redis.call('HGET', key('refs'), ref)
  return id and event_at(tonumber(id))
end

local function contradicts_its_ref(answer)
  local earlier = answer_with_ref(answer.ref)
  return earlier and not (earlier.bag == answer.bag and says_the_same(earlier, answer))
end

-- The standing answer whose place this one takes: anyone's if it is decisive, or else the annotator's own.
local function predecessor(answer, answers)
  local decisive = answer.action == 'label' and answer.needed == 1
  for i = #answers, 1, -1 do
    local earlier = answers[i]
    if earlier.action == answer.action and (decisive or earlier.annotator == answer.annotator) then
      return earlier
    end
  end
end

local function repeats(answer, earlier)
  local same_weight = earlier.needed == answer.needed and earlier.final == answer.final
  return says_the_same(earlier, answer) and same_weight and not event_at(earlier.id).uploaded
end

local function record(answer)
  local known = answer_with_ref(answer.ref)
  if known then
    return known
  end
  local answers = standing_answers(answer.bag)
  local earlier = predecessor(answer, answers)
  if earlier and repeats(answer, earlier) then
    known = event_at(earlier.id)
  else
    answer.kind, answer.replaced = 'answer', earlier ~= nil
    answers[#answers + 1] = {
      id = version() + 1,
      action = answer.action,
      annotator = answer.annotator,
      label = answer.label,
      needed = answer.needed,
      final = answer.final,
    }
    known = conclude(answer, answers)
    -- One sorted set serves three orders: all answers, each annotator's and each bag's.
    local id = string.format('%013d', known.id)
    local by_annotator = redis.sha1hex(answer.annotator) .. ':' .. id
    redis.call('ZADD', key('history'), 0, 'all:' .. id, 0, by_annotator, 0, answer.bag .. ':' .. id)
  end
  if answer.ref then
    redis.call('HSET', key('refs'), answer.ref, known.id)
  end
  end_lease(lease_name(answer.bag, answer.annotator))
  return known
end
