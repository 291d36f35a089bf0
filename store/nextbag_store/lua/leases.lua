-- Who has which bag.

local MOST_TABS = 16

-- What the annotator was told about a leased bag, its place among their leases, and the tabs that show it.
local function leased_query(bag, annotator)
  local stored = redis.call('HGET', key('leased-queries'), lease_name(bag, annotator))
  return stored and cjson.decode(stored) or { bag = bag }
end

-- Ends those that ran out, or whose bag or instance needs no more answers.
local function live_leases()
  local live, stored = {}, redis.call('ZRANGE', key('leases'), 0, -1, 'WITHSCORES')
  local any_dismissed = redis.call('EXISTS', key('dismissed')) == 1
  for i = 1, #stored, 2 do
    local bag, annotator = string.match(stored[i], '^(%d+):(.*)$')
    local expires_at = tonumber(stored[i + 1])
    local is_answered = any_dismissed and is_dismissed(bag, leased_query(bag, annotator).instance)
    if expires_at <= now or state_of(bag) ~= 'open' or is_answered then
      end_lease(stored[i])
    else
      live[#live + 1] = { bag = tonumber(bag), annotator = annotator, expires_at = expires_at }
    end
  end
  return live
end

local function save_query(query, annotator)
  redis.call('HSET', key('leased-queries'), lease_name(query.bag, annotator), cjson.encode(query))
end

-- A caller that names no tab counts as one more, so that closing a tab does not free a batch's bags.
local function note_tab(query, annotator)
  local tab, count_of_tabs = request.tab or '', 0
  query.tabs = query.tabs or {}
  for _ in pairs(query.tabs) do
    count_of_tabs = count_of_tabs + 1
  end
  if not query.tabs[tab] and count_of_tabs < MOST_TABS then
    query.tabs[tab] = true
    save_query(query, annotator)
  end
end

local function grant(query, annotator, expires_at)
  query.order = query.order or redis.call('HINCRBY', key('counts'), 'leases', 1)
  redis.call('ZADD', key('leases'), expires_at, lease_name(query.bag, annotator))
  note_tab(query, annotator)
end
