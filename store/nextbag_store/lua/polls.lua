-- Where a session asks about instances, the answers `about` one of them are a poll on it.
-- A label says yes, and is a vote on the bag like any other. A mark says no.

local function polls_in(answers)
  local polls = {}
  for _, answer in ipairs(answers) do
    if answer.about then
      local poll = polls[answer.about] or { opinions = {} }
      polls[answer.about], poll.opinions[answer.annotator], poll.needed = poll, answer, answer.needed
      poll.final = answer.final and answer or poll.final
    end
  end
  return polls
end

-- The no wins as a label would: as a final answer, or as the majority of enough annotators.
local function says_no(poll)
  if poll.final then
    return poll.final.action == 'mark'
  end
  local voters, against = 0, 0
  for _, answer in pairs(poll.opinions) do
    if answer.action == 'label' and answer.needed == 1 then
      return false
    end
    voters, against = voters + 1, against + (answer.action == 'mark' and 1 or 0)
  end
  return voters >= poll.needed and against * 2 > voters
end

-- The instances whose polls have ended in a no, in order.
local function dismissed_in(answers)
  local instances = {}
  for instance, poll in pairs(polls_in(answers)) do
    instances[#instances + 1] = says_no(poll) and instance or nil
  end
  table.sort(instances)
  return instances
end

-- Those that bear on the bag itself. Plain marks do not, nor do the answers about a dismissed instance.
local function answers_in_play(answers)
  local polls, in_play = polls_in(answers), {}
  for _, answer in ipairs(answers) do
    local poll = polls[answer.about]
    local is_latest = poll and (answer == poll.opinions[answer.annotator] or answer == poll.final)
    if is_latest and not says_no(poll) or not poll and answer.action ~= 'mark' then
      in_play[#in_play + 1] = answer
    end
  end
  return in_play
end

local function is_opinion(answer)
  return answer.action == 'label' or answer.about ~= nil
end

-- The answers that say no to an instance to which someone else says yes.
local function objections(in_play)
  local is_claimed, found = {}, {}
  for _, answer in ipairs(in_play) do
    if answer.about and answer.action == 'label' then
      is_claimed[answer.about] = true
    end
  end
  for _, answer in ipairs(in_play) do
    found[#found + 1] = answer.action == 'mark' and is_claimed[answer.about] and answer or nil
  end
  return found
end
