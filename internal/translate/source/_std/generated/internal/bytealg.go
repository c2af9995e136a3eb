// These are assembly on every platform.
package bytealg

func IndexByte(b []byte, c byte) int       { return position(b, c) }
func IndexByteString(s string, c byte) int { return position(s, c) }

func position[T string | []byte](text T, c byte) int {
	for i := range len(text) {
		if text[i] == c {
			return i
		}
	}
	return -1
}

func Compare(a, b []byte) int       { return order(a, b) }
func CompareString(a, b string) int { return order(a, b) }

func order[T string | []byte](a, b T) int {
	difference := len(a) - len(b)
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			difference = int(a[i]) - int(b[i])
			break
		}
	}
	return max(-1, min(difference, 1))
}

func MakeNoZero(n int) []byte { return make([]byte, n) }
