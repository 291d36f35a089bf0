-- Starts the audit request.sample, or ends the audit if there is none.

local running = redis.call('HEXISTS', key('info'), 'audit') == 1
if request.sample and running then
  return refuse('running')
elseif request.sample then
  redis.call('HSET', key('info'), 'audit', #cjson.decode(request.sample), 'audit_key', request.request_key)
  append({ kind = 'audit', sample = request.sample })
elseif running then
  redis.call('HDEL', key('info'), 'audit')
  append({ kind = 'audit' })
end
return cjson.encode({ version = version() })
