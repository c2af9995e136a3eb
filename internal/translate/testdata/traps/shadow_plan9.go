package traps

func real(x int) int { return 3030 }
