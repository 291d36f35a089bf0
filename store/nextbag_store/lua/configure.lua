-- Replaces the settings, provided that they are still request.before.

if (redis.call('HGET', key('info'), 'settings') or '') ~= request.before then
  return refuse('changed_meanwhile')
elseif request.needs_empty_pool and count('bags') > 0 then
  return refuse('has_bags')
end
redis.call('HSET', key('info'), 'settings', request.settings, 'multi_label', request.multi_label and 1 or 0)
append({ kind = 'settings', settings = request.settings })

-- With fewer opinions wanted, a half-answered bag may already have enough.
local wanted = cjson.decode(request.settings).answers_per_bag
if request.before ~= '' and wanted < cjson.decode(request.before).answers_per_bag then
  local bags = redis.call('HKEYS', key('standing'))
  table.sort(bags) -- a restore must log them in the same order
  for _, bag in ipairs(bags) do
    if state_of(bag) == 'open' then
      local answers = standing_answers(bag)
      for _, answer in ipairs(answers) do
        answer.needed = math.min(answer.needed, wanted)
      end
      if settle(answers) ~= 'open' then
        conclude({ kind = 'settle', bag = tonumber(bag) }, answers)
      end
    end
  end
end
return cjson.encode({ version = version() })
