package errors

type errorString struct{ text string }

func New(text string) error { return &errorString{text} }

func (e *errorString) Error() string { return e.text }

func Unwrap(err error) error {
	if wrapper, ok := err.(interface{ Unwrap() error }); ok {
		return wrapper.Unwrap()
	}
	return nil
}

// Is uses type switches, since a case is not compiled if no type of the operator matches it.
func Is(err, target error) bool {
	for err != target {
		switch matcher := err.(type) {
		case nil:
			return false
		case interface{ Is(error) bool }:
			if target != nil && matcher.Is(target) {
				return true
			}
		}
		switch joined := err.(type) {
		case interface{ Unwrap() []error }:
			for _, part := range joined.Unwrap() {
				if target != nil && Is(part, target) {
					return true
				}
			}
		}
		err = Unwrap(err)
		if err == nil {
			return false
		}
	}
	return true
}

func AsType[E error](err error) (E, bool) {
	for ; err != nil; err = Unwrap(err) {
		switch found := err.(type) {
		case E:
			return found, true
		case interface{ As(any) bool }, interface{ Unwrap() []error }:
			refuse("errors.AsType, where an error has the method As or wraps several", "use a type assertion")
		}
	}
	var none E
	return none, false
}

func refuse(construct, advice string)
