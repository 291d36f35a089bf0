-- Keeps a bag's standing answers, and all that follows from them, in step with the log.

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

local function list_or_clear(name, bag, order)
  if order then
    redis.call('ZADD', key(name), order, bag)
  else
    redis.call('ZREM', key(name), bag)
  end
end

-- What leasing looks up about a bag.
local function index(bag, state, answers)
  local in_play = state == 'open' and answers_in_play(answers) or {}
  local vote
  for _, answer in ipairs(in_play) do
    vote = vote or (is_opinion(answer) and answer or nil)
    redis.call('SADD', key('annotators'), answer.annotator)
    redis.call('SADD', seen_key(answer.annotator), bag)
  end
  list_or_clear('voted', bag, vote and vote.id)
  -- A bag that was skipped may never be finished, so it holds no place in the label budget.
  redis.call(vote and not has_action(answers, 'skip') and 'SADD' or 'SREM', key('half-answered'), bag)
end

local function list_dismissed(command, bag, answers)
  for _, instance in ipairs(dismissed_in(answers)) do
    redis.call(command, key('dismissed'), instance_name(bag, instance))
  end
end

local function set_standing(bag, answers, state, label)
  local before, earlier = state_of(bag), standing_answers(bag)
  for _, answer in ipairs(before == 'open' and earlier or {}) do
    redis.call('SREM', seen_key(answer.annotator), bag)
  end
  list_dismissed('SREM', bag, earlier)
  list_dismissed('SADD', bag, answers)
  tally(before, redis.call('HGET', key('labels'), bag), -1)
  tally(state, label, 1)
  set_or_clear('standing', bag, #answers > 0 and cjson.encode(answers))
  set_or_clear('states', bag, state ~= 'open' and state)
  set_or_clear('labels', bag, label)
  list_or_clear('review', bag, state == 'review' and bag)
  index(bag, state, answers)
end

-- Logs the event that leaves its bag with these answers. It records the outcome, so no reader applies the rule.
local function conclude(event, answers)
  local dismissed = dismissed_in(answers)
  event.bag_state, event.bag_label = settle(answers)
  event.dismissed = dismissed[1] and dismissed
  set_standing(event.bag, answers, event.bag_state, event.bag_label)
  return append(event)
end

-- One sorted set serves three orders: all answers, each annotator's and each bag's.
local function history_entries(answer)
  local id = string.format(':%013d', answer.id)
  return 'all' .. id, redis.sha1hex(answer.annotator) .. id, answer.bag .. id
end

local function add_answer(answer, answers)
  answers[#answers + 1] = {
    id = version() + 1,
    action = answer.action,
    annotator = answer.annotator,
    label = answer.label,
    needed = answer.needed,
    final = answer.final,
    rule = answer.rule,
    marks = answer.marks,
    note = answer.note,
    about = answer.about,
  }
  local all, by_annotator, by_bag = history_entries(conclude(answer, answers))
  redis.call('ZADD', key('history'), 0, all, 0, by_annotator, 0, by_bag)
  return answer
end

-- Returns false if the answer was withdrawn before.
local function withdraw(answer, at)
  if redis.call('SADD', key('undone'), answer.id) == 0 then
    return false
  end
  local kept = {}
  for _, standing in ipairs(standing_answers(answer.bag)) do
    if standing.id ~= answer.id then
      kept[#kept + 1] = standing
    end
  end
  return conclude({ kind = 'undo', answer = answer.id, bag = answer.bag, at = at }, kept)
end

-- A bag's standing answers, had no more than this many opinions been wanted.
local function needing_at_most(wanted, bag)
  local answers = standing_answers(bag)
  for _, answer in ipairs(answers) do
    answer.needed = math.min(answer.needed, wanted)
  end
  return answers
end
