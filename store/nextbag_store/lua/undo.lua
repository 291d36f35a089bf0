-- Withdraws the answer request.answer. With request.annotator, only that annotator's own.

local answer = event_at(request.answer)
if not answer or answer.kind ~= 'answer' or answer.annotator ~= (request.annotator or answer.annotator) then
  return refuse('unknown_answer')
end

if redis.call('SADD', key('undone'), answer.id) == 1 then
  local kept = {}
  for _, standing in ipairs(standing_answers(answer.bag)) do
    if standing.id ~= answer.id then
      kept[#kept + 1] = standing
    end
  end
  conclude({ kind = 'undo', answer = answer.id, bag = answer.bag }, kept)
end

answer.undone = true
return cjson.encode({ event = answer, version = version() })
