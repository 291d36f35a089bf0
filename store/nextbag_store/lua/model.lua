-- The published model: its version, its shortlist, and the failure of a later version if there was one.

local function published(field)
  return redis.call('HGET', key('model'), field)
end

local function published_version()
  return tonumber(published('version')) or 0
end

-- Readers block on this stream, and every publication or failure adds to it.
local function last_signal()
  local newest = redis.call('XREVRANGE', key('model-signals'), '+', '-', 'COUNT', 1)[1]
  return newest and newest[1] or '0-0'
end

local function signal()
  redis.call('XADD', key('model-signals'), 'MAXLEN', 1, '*', 'at', now)
end

local function model_status()
  local failure = cjson.decode(published('failure') or '{}')
  return {
    version = version(),
    model_version = published_version(),
    last_deletion = count('last_deletion'),
    failed_version = failure.version,
    error = failure.error,
    failed_ms_ago = failure.at and now - failure.at,
    signal = last_signal(),
  }
end
