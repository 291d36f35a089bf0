-- Replaces the settings, provided that they are still request.before.

if (redis.call('HGET', key('info'), 'settings') or '') ~= request.before then
  return refuse('changed_meanwhile')
elseif request.needs_empty_pool and count('bags') > 0 then
  return refuse('has_bags')
end
redis.call('HSET', key('info'), 'settings', request.settings, 'multi_label', request.multi_label and 1 or 0)
append({ kind = 'settings', settings = request.settings })
return cjson.encode({ version = version() })
