-- Replaces the settings, provided that they are still request.before.

if (redis.call('HGET', key('info'), 'settings') or '') ~= request.before then
  return refuse('changed_meanwhile')
elseif request.needs_empty_pool and count('bags') > 0 then
  return refuse('has_bags')
end
redis.call('HSET', key('info'), 'settings', request.settings, 'multi_label', request.multi_label and 1 or 0)
append({ kind = 'settings', settings = request.settings })

-- With fewer opinions wanted, a half-answered bag may already have enough. A restore brings those events itself.
local wanted = cjson.decode(request.settings).answers_per_bag
if request.before ~= '' and not request.at and wanted < cjson.decode(request.before).answers_per_bag then
  for _, bag in ipairs(redis.call('ZRANGE', key('voted'), 0, -1)) do
    local answers = needing_at_most(wanted, bag)
    if settle(answers) ~= 'open' or #dismissed_in(answers) > #dismissed_in(standing_answers(bag)) then
      conclude({ kind = 'settle', bag = tonumber(bag) }, answers)
    end
  end
end
return cjson.encode({ version = version() })
