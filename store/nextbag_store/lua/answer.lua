-- Records all of request.answers, or none.

local seen_refs = {}
for position, answer in ipairs(request.answers) do
  answer.bag = number_of(answer.bag_id)
  if not answer.bag then
    return refuse('unknown_bag', position - 1)
  elseif answer.ref and (seen_refs[answer.ref] or contradicts_its_ref(answer)) then
    return refuse('ref_reused', position - 1)
  elseif answer.ref then
    seen_refs[answer.ref] = true
  end
end

local events = {}
for position, answer in ipairs(request.answers) do
  events[position] = record(answer, request.by_admin)
  events[position].undone = redis.call('SISMEMBER', key('undone'), events[position].id) == 1
end
return cjson.encode({ events = events, version = version() })
