-- Appends request.events, from a backup. Each answer is taken as it was recorded, under the rule that it names.

for _, event in ipairs(request.events) do
  local answer = event.kind == 'undo' and event_at(event.answer)
  if event.kind == 'erased' or event.kind == 'delete' then
    append(event)
  elseif event.kind == 'answer' and number_of(event.bag_id) == event.bag then
    add_answer(event, standing_answers(event.bag))
  elseif answer and answer.kind == 'answer' then
    withdraw(answer, event.at)
  elseif event.kind == 'settle' and redis.call('ZSCORE', key('voted'), event.bag) then
    conclude(event, needing_at_most(read_settings().answers_per_bag, event.bag))
  else
    return refuse('its log contradicts itself')
  end
end
return '{}'
