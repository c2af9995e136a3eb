package generate

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/warpvec/warpvec/internal/translate/bundle"
	"github.com/warpvec/warpvec/internal/translate/source"
)

// archive returns the bytes of the archive. It has all the files of a module's package, so that a program can tell which
// of them it was built from, but only the portable ones of a standard package.
func (o *output) archive() ([]byte, error) {
	manifest, err := json.MarshalIndent(o.manifest, "", "\t")
	if err != nil {
		return nil, err
	}
	contents := map[string][]byte{bundle.ManifestName: manifest}
	for _, p := range o.manifest.Packages {
		if p.Embedded != "" {
			continue
		}
		dir := os.DirFS(o.graph.packages[p.Path].Dir)
		files, err := bundle.GoFiles(dir)
		if err != nil {
			return nil, err
		}
		if p.Module == "" {
			portable := source.PortableFiles(dir)
			maps.DeleteFunc(files, func(name string, _ []byte) bool { return !slices.Contains(portable, name) })
		}
		for name, text := range files {
			contents[p.Path+"/"+name] = text
		}
	}

	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		file, err := archive.Create(name)
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(contents[name]); err != nil {
			return nil, err
		}
	}
	err = archive.Close()
	return packed.Bytes(), err
}

// unpack returns the files of an archive by name, or nil if it cannot be read.
func unpack(packed []byte) map[string][]byte {
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return nil
	}
	contents := map[string][]byte{}
	for _, file := range archive.File {
		if contents[file.Name], err = fs.ReadFile(archive, file.Name); err != nil {
			return nil
		}
	}
	return contents
}

func sameArchive(have, want []byte) bool {
	return maps.EqualFunc(unpack(have), unpack(want), bytes.Equal)
}

// equivalentArchive is sameArchive apart from the files of the standard library.
func equivalentArchive(have, want []byte) bool {
	old, current := unpack(have), unpack(want)
	var manifest bundle.Manifest
	_ = json.Unmarshal(current[bundle.ManifestName], &manifest) // It has just been marshalled.
	isStandard := func(name string, _ []byte) bool {
		return slices.Contains(manifest.Packages, bundle.Package{Path: path.Dir(name)})
	}
	maps.DeleteFunc(old, isStandard)
	maps.DeleteFunc(current, isStandard)
	return maps.EqualFunc(old, current, bytes.Equal)
}
