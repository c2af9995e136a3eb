package hashtable

import (
	"encoding/binary"
	"reflect"
)

// layout says which bits of a key == looks at, a word at a time.
type layout struct {
	compared, signs [maxLayoutWords]uint64 // The signs are those of floats.
	magnitudes      [maxLayoutWords]uint64 // The other bits of floats.
	hasFloats       bool
}

const maxLayoutWords = 8

// hashAll hashes keys of one size, a word of all of them at a time. It is not generic, so that its calls are inlined.
func (l *layout) hashAll(seed uint64, hashes []uint64, keys []byte, size int) {
	for i := range hashes {
		hashes[i] = seed
	}
	for word, at := 0, 0; at < size; word, at = word+1, at+8 {
		for i, hash := range hashes {
			hashes[i] = mix(hash + l.canonical(word, firstWord(keys[i*size+at:])))
		}
	}
}

// firstWord may take in bytes of the next key, which canonical drops.
func firstWord(bytes []byte) uint64 {
	if len(bytes) >= 8 {
		return binary.LittleEndian.Uint64(bytes)
	}
	var word [8]byte
	copy(word[:], bytes)
	return binary.LittleEndian.Uint64(word[:])
}

// canonical returns word i of a key as all equal keys have it: without padding, and with +0 for -0.
func (l *layout) canonical(i int, word uint64) uint64 {
	// Adding a magnitude's mask carries into its sign unless it is zero.
	signs := (word&l.magnitudes[i] + l.magnitudes[i]) & l.signs[i]
	return word & (l.compared[i] | signs)
}

// layoutOf returns nil if a type is too long or holds strings, and on a big-endian processor.
func layoutOf(t reflect.Type) *layout {
	isBigEndian := binary.NativeEndian.Uint16([]byte{0, 1}) == 1
	if isBigEndian || t.Size() > 8*maxLayoutWords {
		return nil
	}
	m := newMasks(8 * maxLayoutWords)
	if !m.add(t, 0) {
		return nil
	}
	l := new(layout)
	for i := range maxLayoutWords {
		l.signs[i] = binary.LittleEndian.Uint64(m.signs[8*i:])
		l.magnitudes[i] = binary.LittleEndian.Uint64(m.floats[8*i:]) &^ l.signs[i]
		l.compared[i] = binary.LittleEndian.Uint64(m.compared[8*i:]) &^ l.signs[i]
		l.hasFloats = l.hasFloats || l.signs[i] != 0
	}
	return l
}

// masks is a layout by bytes.
type masks struct{ compared, floats, signs []byte }

func newMasks(size int) *masks {
	return &masks{make([]byte, size), make([]byte, size), make([]byte, size)}
}

// SharedBits returns a mask of the bits that equal keys of an element type always have in common.
func SharedBits(t reflect.Type) []byte {
	m := newMasks(int(t.Size()))
	m.add(t, 0)
	for i, signs := range m.signs {
		m.compared[i] &^= signs
	}
	return m.compared
}

// add adds a part of a key, and reports whether that is made of numbers and bools.
func (m *masks) add(t reflect.Type, offset int) bool {
	size := int(t.Size())
	switch t.Kind() {
	case reflect.Struct:
		for i := range t.NumField() {
			if field := t.Field(i); field.Name != "_" && !m.add(field.Type, offset+int(field.Offset)) {
				return false
			}
		}
	case reflect.Array:
		for at := offset; at < offset+size; at += int(t.Elem().Size()) {
			if !m.add(t.Elem(), at) {
				return false
			}
		}
	case reflect.Complex64:
		return m.add(reflect.TypeFor[[2]float32](), offset)
	case reflect.Complex128:
		return m.add(reflect.TypeFor[[2]float64](), offset)
	case reflect.Float32:
		binary.NativeEndian.PutUint32(m.signs[offset:], 1<<31)
		setAll(m.floats[offset:][:size])
		setAll(m.compared[offset:][:size])
	case reflect.Float64:
		binary.NativeEndian.PutUint64(m.signs[offset:], 1<<63)
		setAll(m.floats[offset:][:size])
		setAll(m.compared[offset:][:size])
	default:
		setAll(m.compared[offset:][:size])
		return t.Kind() <= reflect.Uintptr
	}
	return true
}

func setAll(mask []byte) {
	for i := range mask {
		mask[i] = 0xff
	}
}
