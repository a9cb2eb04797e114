-- Logistic regression by Newton's method.
local MAX_STEPS = 30
local SETTLED = 1e-4 -- the largest change of a weight in the last step
local PRIOR = 0.1 -- the precision of a normal prior on each weight, which holds those that the samples leave open

---@class planecut.Sample
---@field clues table<string, number>
---@field truth boolean
---@field weight number

---Solves a positive definite system in place, from its upper triangle. The last column of each row is its right side.
---@param rows number[][]
---@return number[]
local function solve(rows)
  local size, solution = #rows, {}
  for pivot, top in ipairs(rows) do
    for r = pivot + 1, size do
      local factor = top[r] / top[pivot]
      for c = r, size + 1 do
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

---Each sample's terms. A name stands for a clue, or with a * for the product of two.
---@param samples planecut.Sample[]
---@param names string[]
---@return number[][]
local function terms_of(samples, names)
  local terms = {}
  for k, name in ipairs(names) do
    local first, second = name:match("^([^*]*)%*?(.*)$")
    for s, sample in ipairs(samples) do
      terms[s] = terms[s] or {}
      terms[s][k] = sample.clues[first] * (sample.clues[second] or 1)
    end
  end
  return terms
end

---Adds to the upper triangle.
---@param rows number[][]
---@param sample planecut.Sample
---@param terms number[]
---@param weights number[]
local function add_sample(rows, sample, terms, weights)
  local sum, size = 0, #weights
  for k = 1, size do
    sum = sum + weights[k] * terms[k]
  end
  local chance = 1 / (1 + math.exp(-sum))
  local miss = sample.weight * ((sample.truth and 1 or 0) - chance)
  local curvature = sample.weight * chance * (1 - chance)
  for r = 1, size do
    local row, scaled = rows[r], curvature * terms[r]
    for c = r, size do
      row[c] = row[c] + scaled * terms[c]
    end
    row[size + 1] = row[size + 1] + miss * terms[r]
  end
end

---@param samples planecut.Sample[]
---@param terms number[][]
---@param weights number[]
---@param prior number[]
---@return number[]
local function newton_step(samples, terms, weights, prior)
  local rows, size = {}, #weights
  for r = 1, size do
    rows[r] = {}
    for c = 1, size do
      rows[r][c] = r == c and PRIOR or 0
    end
    rows[r][size + 1] = PRIOR * (prior[r] - weights[r])
  end
  for s, sample in ipairs(samples) do
    add_sample(rows, sample, terms[s], weights)
  end
  return solve(rows)
end

---The most likely weights. The search starts from zero, where Newton's method is safe.
---@param samples planecut.Sample[]
---@param expected table<string, number> the terms, and the centre of each one's prior
---@return table<string, number>
return function(samples, expected)
  local names, weights, prior, fitted = {}, {}, {}, {}
  for name in pairs(expected) do
    names[#names + 1] = name
  end
  table.sort(names)
  for k, name in ipairs(names) do
    weights[k], prior[k] = 0, expected[name]
  end
  local terms = terms_of(samples, names)
  for _ = 1, MAX_STEPS do
    local largest = 0
    for k, change in ipairs(newton_step(samples, terms, weights, prior)) do
      weights[k] = weights[k] + change
      fitted[names[k]] = weights[k]
      largest = math.max(largest, math.abs(change))
    end
    if largest < SETTLED then break end
  end
  return fitted
end
