-- Takes a new answer, unless it only repeats an earlier one.

-- An answer that leaves out the marks or the note says nothing against them.
local function says_the_same(earlier, answer)
  return earlier.action == answer.action
    and earlier.label == answer.label
    and earlier.annotator == answer.annotator
    and (not answer.marks or answer.marks == (earlier.marks or '[]'))
    and (not answer.note or answer.note == (earlier.note or ''))
end

local function answer_with_ref(ref)
  local id = ref and redis.call('HGET', key('refs'), ref)
  return id and event_at(tonumber(id))
end

local function contradicts_its_ref(answer)
  local earlier = answer_with_ref(answer.ref)
  return earlier and not (earlier.bag == answer.bag and says_the_same(earlier, answer))
end

-- The standing answer whose place this one takes. Only a final answer takes anyone else's.
local function predecessor(answer, answers)
  local rivals = answer.action == 'label' and labels_that_count(answers) or answers
  if answer.final then
    return latest(rivals, is_final) or rivals[#rivals]
  end
  return latest(rivals, function(earlier)
    return earlier.action == answer.action and earlier.annotator == answer.annotator and not earlier.final
  end)
end

-- A correction weighs as much as what it corrects. With one answer a bag, that goes for an admin's final one too.
local function weigh(answer, answers, by_admin)
  local final = latest(answers, is_final)
  if by_admin and answer.needed == 1 and final and final.annotator == answer.annotator then
    answer.final = true
  end
  answer.needed = answer.final and 1 or (predecessor(answer, answers) or answer).needed
end

-- Marks that were given before may have been changed since, unless they were the last word.
local function repeats(answer, earlier, answers)
  return says_the_same(earlier, answer)
    and earlier.final == answer.final
    and (not (answer.marks or answer.note) or earlier == latest(answers, function(other)
      return other.annotator == answer.annotator
    end))
    and not event_at(earlier.id).uploaded
end

local is_leased

-- By anyone, since a tool may lease under its own name and answer under its users'.
local function was_handed_out(answer)
  if redis.call('ZSCORE', key('leases'), lease_name(answer.bag, answer.annotator)) then
    return true
  elseif not is_leased then
    is_leased = {}
    for _, name in ipairs(redis.call('ZRANGE', key('leases'), 0, -1)) do
      is_leased[tonumber(string.match(name, '^%d+'))] = true
    end
  end
  return is_leased[answer.bag]
end

local function record(answer, by_admin)
  local known = answer_with_ref(answer.ref)
  if known then
    return known
  end
  local answers = standing_answers(answer.bag)
  if answer.action == 'label' then
    weigh(answer, answers, by_admin)
  end
  local earlier = predecessor(answer, answers)
  if earlier and repeats(answer, earlier, answers) then
    known = event_at(earlier.id)
  else
    answer.kind, answer.rule, answer.replaced = 'answer', RULE, earlier ~= nil and answer.action ~= 'mark'
    answer.unasked = not (answer.uploaded or was_handed_out(answer)) or nil
    known = add_answer(answer, answers)
  end
  if answer.ref then
    redis.call('HSET', key('refs'), answer.ref, known.id)
  end
  if answer.action ~= 'mark' or answer.about then -- whoever only adds a mark is still looking at the bag
    end_lease(lease_name(answer.bag, answer.annotator))
  end
  return known
end
