-- Publishes request.shortlist, or request.error, unless a newer model is already there.

if request.version < published_version() then
  return cjson.encode({ now = now })
end

local failed_version = model_status().failed_version or 0
if request.shortlist then
  redis.call('HSET', key('model'), 'version', request.version, 'shortlist', request.shortlist)
  if failed_version <= request.version then
    redis.call('HDEL', key('model'), 'failure')
  end
elseif failed_version <= request.version then
  local failure = { version = request.version, error = request.error, at = now }
  redis.call('HSET', key('model'), 'failure', cjson.encode(failure))
end
signal()
return cjson.encode({ now = now })
