-- Withdraws the answer request.answer. With request.annotator, only that annotator's own.
-- With request.lease_seconds, the bag goes back to whoever answered, before anyone else can be given it.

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
  if request.lease_seconds then
    local holders = 0
    for _, lease in ipairs(live_leases()) do
      holders = holders + (lease.bag == answer.bag and 1 or 0)
    end
    if has_room(answer.bag, answer.annotator, holders) then
      redis.call('ZADD', key('leases'), now + request.lease_seconds * 1000, lease_name(answer.bag, answer.annotator))
    end
  end
end

answer.undone = true
return cjson.encode({ event = answer, version = version() })
