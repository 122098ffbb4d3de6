package fanout

import "time"

const turnsPerReading = 16

// A clock keeps its last reading, since a new one costs as much as the rest of a
// quick turn. It is read when the ready queue stops being empty, when a worker
// starts, after a turn that leaves work or finds that queue empty, and once in
// turnsPerReading turns. So it lags only while subscriptions wait for a worker.
type clock struct {
	epoch time.Time
	now   time.Duration // since epoch
	turns int           // begun since the reading
}

func (c *clock) read() { c.now, c.turns = time.Since(c.epoch), 0 }

// dateTurn returns the time at which a turn that begins now counts as begun.
func (c *clock) dateTurn() time.Duration {
	if c.turns++; c.turns > turnsPerReading {
		c.read()
	}
	return c.now
}
