-- Withdraws the answer request.answer. With request.annotator, only one of that annotator's that is not final.
-- With request.lease, the bag goes back to whoever answered, before anyone else can be given it.

local answer = event_at(request.answer)
if not answer or answer.kind ~= 'answer' or answer.annotator ~= (request.annotator or answer.annotator) then
  return refuse('unknown_answer')
elseif request.annotator and (answer.final or answer.action == 'exclude') then
  return refuse('admins_answer')
end

local bag = answer.bag
local had_place = redis.call('SISMEMBER', key('half-answered'), bag) == 1
if withdraw(answer) then
  take_stock()
  -- The skip gave up the bag's place in the budget, and another bag may have it by now.
  if answer.action == 'skip' and not had_place and places_left < 0 then
    redis.call('SREM', key('half-answered'), bag)
    take_stock()
  end
  if request.lease then
    take_back(bag, answer.annotator, true, answer.about)
  end
end

answer.undone = true
return cjson.encode({ event = answer, version = version() })
