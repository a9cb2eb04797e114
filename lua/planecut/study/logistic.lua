-- Logistic regression by Newton's method.
local STEPS = 12 -- from zero, more than it needs to converge
local PRIOR = 0.1 -- the precision of a normal prior on each weight, so that a clue that never varies weighs 0

---@class planecut.Sample
---@field clues table<string, number>
---@field truth boolean
---@field weight number

---Solves a positive definite system in place. The last column of each row is its right side.
---@param rows number[][]
---@return number[]
local function solve(rows)
  local size, solution = #rows, {}
  for pivot, top in ipairs(rows) do
    for r = pivot + 1, size do
      local factor = rows[r][pivot] / top[pivot]
      for c = pivot, size + 1 do
        rows[r][c] = rows[r][c] - factor * top[c]
      end
    end
  end
  for r = size, 1, -1 do
    local rest = rows[r][size + 1]
    for c = r + 1, size do
      rest = rest - rows[r][c] * solution[c]
    end
    solution[r] = rest / rows[r][r]
  end
  return solution
end

---@param rows number[][]
---@param sample planecut.Sample
---@param names string[]
---@param weights table<string, number>
local function add_sample(rows, sample, names, weights)
  local x, sum, size = {}, 0, #names
  for k, name in ipairs(names) do
    x[k] = sample.clues[name]
    sum = sum + weights[name] * x[k]
  end
  local chance = 1 / (1 + math.exp(-sum))
  local miss = sample.weight * ((sample.truth and 1 or 0) - chance)
  local curvature = sample.weight * chance * (1 - chance)
  for r = 1, size do
    local row, scaled = rows[r], curvature * x[r]
    for c = 1, size do
      row[c] = row[c] + scaled * x[c]
    end
    row[size + 1] = row[size + 1] + miss * x[r]
  end
end

---The most likely weights of the named clues.
---@param samples planecut.Sample[]
---@param names string[]
---@return table<string, number>
return function(samples, names)
  local weights = {}
  for _, name in ipairs(names) do
    weights[name] = 0
  end
  for _ = 1, STEPS do
    local rows = {}
    for r, name in ipairs(names) do
      rows[r] = {}
      for c = 1, #names do
        rows[r][c] = r == c and PRIOR or 0
      end
      rows[r][#names + 1] = -PRIOR * weights[name]
    end
    for _, sample in ipairs(samples) do
      add_sample(rows, sample, names, weights)
    end
    for k, step in ipairs(solve(rows)) do
      weights[names[k]] = weights[names[k]] + step
    end
  end
  return weights
end
