// A GPU has no database of time zones, so it knows only UTC and fixed offsets.
package time

var (
	utcLoc   = Location{name: "UTC"}
	localLoc = Location{name: "Local"}
	UTC      = &utcLoc
	Local    = &localLoc
)

func (l *Location) get() *Location {
	if l == nil {
		return &utcLoc
	}
	return l
}

func (l *Location) lookup(sec int64) (name string, offset int, start, end int64, isDST bool) {
	l = l.get()
	if len(l.zone) == 0 && l.name == "UTC" {
		return l.name, 0, alpha, omega, false
	}
	if l.cacheZone == nil || l.cacheStart != alpha || l.cacheEnd != omega {
		panic("a GPU knows only UTC and fixed time zones: call the time's UTC method first")
	}
	return l.cacheZone.name, l.cacheZone.offset, alpha, omega, l.cacheZone.isDST
}

func FixedZone(name string, offset int) *Location { return fixedZone(name, offset) }
