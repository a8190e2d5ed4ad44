// Shows one sample after another on the nodes, or stops if there are none.
// Arguments: nodes, frames (the samples, end to end), current (what is drawn), up_colour.

const FRAME_MILLISECONDS = 450
const ENLARGEMENT = 1.4  // so that the plain nodes are covered

let frame = 0

function showNext() {
  const {x, y, size} = nodes.data
  const allSpins = frames.data.spin
  const start = (frame * x.length) % allSpins.length
  const spins = Array.from(allSpins.slice(start, start + x.length))
  // There are fewer spins than nodes when the samples stop, or belong to an earlier model.
  const withSpin = column => Array.from(column).slice(0, spins.length)
  current.data = {
    x: withSpin(x),
    y: withSpin(y),
    size: withSpin(size).map(plain => ENLARGEMENT * plain),
    fill: spins.map(spin => spin > 0 ? up_colour : "white"),
  }
  frame += 1
}

clearInterval(current.timer)
const isPlaying = frames.data.spin.length > 0
if (isPlaying) current.timer = setInterval(showNext, FRAME_MILLISECONDS)
if (isPlaying || current.data.x.length) showNext()
