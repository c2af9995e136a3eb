package plan

var guardedTemplate = template("Guarded")

// guard makes launches depend on what earlier ones have found: see Guarded in base/launch.cuh. The zero guard lets all run.
type guard struct {
	flag      uint64 // The address of a word.
	runsIfSet bool
}

// endGuarded completes the Guarded that add has put around a kernel.
func (l *Launch) endGuarded(g guard) {
	l.pointer("guard_flag", g.flag)
	l.index("runs_if_set", oneIf(g.runsIfSet))
	l.close()
}
