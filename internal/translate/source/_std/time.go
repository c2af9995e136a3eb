package time

func (d Duration) Nanoseconds() int64  { return int64(d) }
func (d Duration) Microseconds() int64 { return int64(d / Microsecond) }
func (d Duration) Milliseconds() int64 { return int64(d / Millisecond) }
func (d Duration) Seconds() float64    { return float64(d/Second) + float64(d%Second)/float64(Second) }
func (d Duration) Minutes() float64    { return float64(d/Minute) + float64(d%Minute)/float64(Minute) }
func (d Duration) Hours() float64      { return float64(d/Hour) + float64(d%Hour)/float64(Hour) }

func (d Duration) Abs() Duration { return max(d, -max(d, -1<<63+1)) }

func (d Duration) Truncate(m Duration) Duration {
	if m > 0 {
		d -= d % m
	}
	return d
}
