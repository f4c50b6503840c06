-- For wrk: keyed appends of one 200-byte note each, to 16 banks in turn.
-- Its arguments are the bearer token, and a prefix that makes this run's keys its own.
local words = { "launch", "budget", "venue", "order", "refund", "flight", "review", "quarter" }
local notes, headers, prefix = {}, {}, ""
local sent = 0

function init(arguments)
  headers["Authorization"] = "Bearer " .. arguments[1]
  prefix = arguments[2]
  for number = 1, 1000 do
    local text = ""
    while #text < 200 do
      text = text .. words[math.random(#words)] .. math.random(500) .. " "
    end
    notes[number] = text:sub(1, 200)
  end
end

function request()
  sent = sent + 1
  local body = string.format('{"bank":"bank-%d","key":"%s-%d","items":[{"content":"%s"}]}',
    sent % 16, prefix, sent, notes[sent % #notes + 1])
  return wrk.format("POST", "/v1/append", headers, body)
end

function done(summary)
  local errors = summary.errors
  print(string.format('{"failed":%d}',
    errors.connect + errors.read + errors.write + errors.status))
end
