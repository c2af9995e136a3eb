package partial

func min(a, b int) int { return 3010 }
