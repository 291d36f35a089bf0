-- Adds request.answers, from another session, as they were recorded there. A bag that has answers takes none.

local takes, copied = {}, 0
for _, answer in ipairs(request.answers) do
  answer.bag = number_of(answer.bag_id)
  if answer.bag and takes[answer.bag] == nil then
    takes[answer.bag] = redis.call('ZLEXCOUNT', key('history'), '(' .. answer.bag .. ':', '(' .. answer.bag .. ';') == 0
  end
  if answer.bag and takes[answer.bag] then
    add_answer(answer, standing_answers(answer.bag))
    copied = copied + 1
  end
end
return cjson.encode({ copied = copied, version = version() })
