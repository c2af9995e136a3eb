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

// MaxLen is zero to say that there is no vector search for substrings.
const MaxLen = 0

func Count(b []byte, c byte) int       { return occurrences(b, c) }
func CountString(s string, c byte) int { return occurrences(s, c) }

func occurrences[T string | []byte](text T, c byte) (n int) {
	for i := range len(text) {
		if text[i] == c {
			n++
		}
	}
	return n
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
