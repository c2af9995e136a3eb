package lined

func Disguised() func(a, b int) int {
//line honest.go:16
	return func(a, b int) int { return a - b }
}
