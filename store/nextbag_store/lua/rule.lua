-- The one rule that turns a bag's standing answers into its state and label.
-- A label is its class indices in order, joined by commas: "1", "0,2", or "" for none of the classes.
-- An answer is final, a vote among several (`needed` > 1), or a label on its own (`needed` = 1).

local RULE = 2 -- each answer records the rule that it was given under

local function classes_of(label)
  return string.gmatch(label, '%d+')
end

-- Each class needs more than half of the votes. An even split is for an admin to settle.
local function majority(votes)
  local support, winners = {}, {}
  for _, label in ipairs(votes) do
    for class in classes_of(label) do
      support[class] = (support[class] or 0) + 1
    end
  end
  for class, backers in pairs(support) do
    if backers * 2 > #votes then
      winners[#winners + 1] = tonumber(class)
    elseif backers * 2 == #votes then
      return 'review'
    end
  end
  if #winners == 0 and redis.call('HGET', key('info'), 'multi_label') == '0' then
    return 'review'
  end
  table.sort(winners)
  return 'labeled', table.concat(winners, ',')
end

local function latest(answers, matches)
  for i = #answers, 1, -1 do
    if matches(answers[i]) then
      return answers[i]
    end
  end
end

local function has_action(answers, action)
  return nil ~= latest(answers, function(answer)
    return answer.action == action
  end)
end

local function is_final(answer)
  return answer.final
end

-- Among answers that name no rule, the latest label on its own has overruled all but the final ones.
local function labels_that_count(answers)
  local overruling = latest(answers, function(answer)
    return answer.action == 'label' and not answer.rule and not answer.final and answer.needed == 1
  end)
  local counted = {}
  for _, answer in ipairs(answers_in_play(answers)) do
    if answer.action == 'label' and (answer.rule or answer.final or (overruling or answer) == answer) then
      counted[#counted + 1] = answer
    end
  end
  return counted
end

-- The latest final answer stands. Failing that, each annotator's latest label counts: the votes as their
-- majority once there are enough, and a label on its own for as long as nobody says otherwise.
local function settle(answers)
  local labels = labels_that_count(answers)
  local final = latest(labels, is_final)
  if has_action(answers, 'exclude') then
    return 'excluded'
  elseif final then
    return 'labeled', final.label
  end

  local has_spoken, claims, votes, needed = {}, {}, {}, nil
  for _, objection in ipairs(objections(answers_in_play(answers))) do
    table.insert(labels, 1, objection)
  end
  for i = #labels, 1, -1 do
    local answer = labels[i]
    if not has_spoken[answer.annotator] then
      has_spoken[answer.annotator] = true
      table.insert(answer.needed == 1 and claims or votes, answer.label or '')
      needed = needed or (answer.needed > 1 and answer.needed or nil)
    end
  end
  local state, elected = 'open', nil
  if needed and #votes >= needed then
    state, elected = majority(votes)
  end
  if #claims == 0 then
    return state, elected
  end
  for _, others in ipairs({ claims, elected and { elected } or votes }) do
    for _, label in ipairs(others) do
      if label ~= claims[1] then
        return 'review'
      end
    end
  end
  return 'labeled', claims[1]
end
