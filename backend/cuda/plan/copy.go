package plan

import (
	"reflect"

	"github.com/warpvec/warpvec/internal/memory"
	"github.com/warpvec/warpvec/internal/ranges"
)

var (
	repeatedTemplate = template("Repeated")
	cycleTemplate    = template("Cycle")

	uploadKernel = kernelTemplate{"device/upload.cuh", template("Upload")}
)

// Reverse plans swapping the two halves of r, one of them backwards. pair is the type of a Pair of its elements.
func (p *Plan) Reverse(r *ranges.Node, pair reflect.Type) {
	p.suppose(&r)
	front := narrowed(r, memory.Whole(r.Len()/2))
	back := narrowed(r, memory.Window{First: r.Len() - 1, Step: -1, Len: front.Len()})
	p.Transform(zipped(pair, front, back), nil, zipped(pair, back, front))
}

// Copy plans dst[i] = src[i]. If both are contiguous, they may overlap in any way.
func (p *Plan) Copy(dst, src *ranges.Node) {
	p.suppose(&dst, &src)
	if !dst.Contiguous() || !src.Contiguous() {
		p.Transform(dst, nil, src)
		return
	}
	to, from, size := dst.Region.Address(), src.Region.Address(), dst.Region.Size()
	if !dst.Region.Overlaps(src.Region) || p.supposed != nil { // An overlap needs no other kernel.
		p.copyBytes(to, from, size)
		return
	}

	// Parts go in the order that reads each byte before it is overwritten. A part that overlaps its own destination
	// goes through scratch.
	distance := int(max(to, from) - min(to, from))
	if distance == 0 {
		return
	}
	part := max(distance, min(size, overlapScratchBytes))
	var scratch uint64
	if part > distance {
		scratch = p.reserve(part)
	}
	for done := 0; done < size; done += part {
		at := uint64(done)
		bytes := min(part, size-done)
		if to > from {
			at = uint64(size - done - bytes)
		}
		if part > distance {
			p.copyBytes(scratch, from+at, bytes)
			p.copyBytes(to+at, scratch, bytes)
		} else {
			p.copyBytes(to+at, from+at, bytes)
		}
	}
}

// copyBytes copies elements of any type as bytes. So all types share one kernel, and accesses coalesce however large
// the elements are.
func (p *Plan) copyBytes(to, from uint64, size int) {
	byteType := reflect.TypeFor[byte]()
	p.Transform(array(byteType, size, to), nil, array(byteType, size, from))
}

// Fill plans dst[i] = the element with the given bytes.
func (p *Plan) Fill(dst *ranges.Node, value []byte) {
	p.suppose(&dst)
	inParameter := len(value) <= maxGroupBytes
	var address uint64
	if !inParameter {
		address = p.uploaded(value)
		if dst.Contiguous() { // Write it in words, so that accesses coalesce.
			word := wordFor(len(value))
			dst = array(word, dst.Region.Size()/int(word.Size()), dst.Region.Address())
		}
	}
	l, leaves := p.addTransform()
	l.addRange("dst", dst, writing, leaves)
	if inParameter {
		l.begin("src", repeatedTemplate)
		l.element(dst.Element)
		l.bytes("value", value, len(value))
	} else {
		l.begin("src", cycleTemplate)
		l.element(dst.Element)
		l.constants(len(value) / dst.Size())
		l.pointer("values.cells", address)
	}
	l.end()
	p.finishTransform(l, dst.Len(), p.tuneTransform(l, leaves, dst.Size()))
}

// wordFor returns the largest type, up to a chunk, in which every element of a size can be accessed.
func wordFor(size int) reflect.Type {
	return reflect.ArrayOf(alignmentFor(size), reflect.TypeFor[byte]())
}

// uploaded plans copying data to scratch memory, and returns its address there.
func (p *Plan) uploaded(data []byte) uint64 {
	address := p.reserve(len(data))
	for at, uploadBytes := 0, 0; at < len(data); at += uploadBytes {
		uploadBytes = shortUploadBytes
		if p.target.HasLongParameters && len(data)-at > shortUploadBytes {
			uploadBytes = longUploadBytes
		}
		part := data[at:min(len(data), at+uploadBytes)]
		words := divideUp(len(part), 4)
		l := p.add(uploadKernel)
		l.constants(uploadBytes)
		l.pointer("to", address+uint64(at))
		l.index("count", words)
		l.bytes("words", part, uploadBytes)
		l.finish(divideUp(words, uploadThreads), block{threads: uploadThreads, releasesEarly: true})
	}
	return address
}
