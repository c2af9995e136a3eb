package sweep

import "time"

// The operators use these types to pass what is not an element.

// list is a slice or a string. A longer one is cut short, but keeps its length.
type list[T any] struct {
	Len int
	At  [24]T
}

func (l *list[T]) slice() []T { return l.At[:l.Len] }

func listOf[T any](s []T) (l list[T]) {
	l.Len = len(s)
	copy(l.At[:], s)
	return l
}

func joined[T string | []byte](parts []T) list[byte] {
	var all []byte
	for _, part := range parts {
		all = append(append(all, part...), '|')
	}
	return listOf(all)
}

func valueAt[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// instant is a time in UTC.
type instant struct{ Seconds, Nanoseconds int64 }

func (i instant) time() time.Time { return time.Unix(i.Seconds>>24, i.Nanoseconds).UTC() }

func instantOf(t time.Time) instant { return instant{t.Unix(), int64(t.Nanosecond())} }
