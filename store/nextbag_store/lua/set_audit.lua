-- Starts the audit request.sample, or ends the audit if there is none.

local running = redis.call('HEXISTS', key('info'), 'audit') == 1
if request.sample and running then
  return refuse('running')
elseif request.sample then
  local sample = cjson.decode(request.sample)
  redis.call('HSET', key('info'), 'audit', #sample, 'audit_key', request.request_key)
  for _, drawn in ipairs(sample) do
    redis.call('RPUSH', key('audit'), drawn[1])
  end
  append({ kind = 'audit', sample = request.sample })
elseif running then
  redis.call('HDEL', key('info'), 'audit')
  redis.call('DEL', key('audit'))
  append({ kind = 'audit' })
end
return cjson.encode({ version = version() })
