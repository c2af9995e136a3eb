package fmt

// formatted is the error that Errorf returns. A GPU formats nothing, so it keeps only the error that %w wraps.
type formatted struct{ wrapped error }

func (e *formatted) Unwrap() error { return e.wrapped }

func (e *formatted) Error() string {
	refuse("the text of an error from fmt.Errorf", "compare errors with == or errors.Is")
	return ""
}

func Errorf(format string, args ...any) error {
	refuse("fmt.Errorf as a func value", "call it directly")
	return nil
}

func refuse(construct, advice string)
