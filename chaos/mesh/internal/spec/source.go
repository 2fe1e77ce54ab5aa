package spec

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits are on an experiment and all that it includes, taken together.
const (
	maxBytes = 1 << 20
	// These count an anchor's content once for each alias of it.
	maxValues, maxText = 50_000, 4 << 20
	maxDepth           = 64
)

// A loader gathers the mistakes in one experiment and the files that it includes.
type loader struct {
	problems problems
	reported map[problem]bool // nil in a loader that keeps quiet
	mistakes int              // repeats included

	bytes, values, text int
	// keys holds the keys that each kind of mapping was asked for. The schema must agree.
	keys map[string][]string

	namespaces []string
	// extraDocs holds the documents that follow the experiment, by name.
	extraDocs map[string]value
	used      map[string]bool
}

func (l *loader) report(file string, line int, format string, args ...any) {
	// A value may be read more than once, but its mistake is one.
	p := problem{file, line, fmt.Sprintf(format, args...)}
	l.mistakes++
	if l.reported != nil && !l.reported[p] {
		l.problems, l.reported[p] = append(l.problems, p), true
	}
}

// read returns the text of a file as UTF-8.
func (l *loader) read(path string) ([]byte, error) {
	// Opening a pipe could wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	f, err := os.Open(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, pathErr.Err
	}
	defer f.Close() //nolint:errcheck // only read
	data, err := io.ReadAll(io.LimitReader(f, int64(maxBytes-l.bytes+1)))
	if err != nil {
		return nil, err
	}
	l.bytes += len(data)
	if l.bytes > maxBytes {
		return nil, errors.New("it is too large: an experiment and the files that it includes may have 1 MiB in all")
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	// Files that were joined keep a mark at the start of each part.
	return bytes.ReplaceAll(data, []byte("\n\ufeff"), []byte("\n")), err
}

// parse returns the documents that are not empty, and whether all could be read.
func (l *loader) parse(file string, data []byte) ([]value, bool) {
	for i, line := range bytes.Split(data, []byte("\n")) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			l.report(file, i+1, "this is not UTF-8 text; save the file as UTF-8, or as UTF-16 with a byte order mark")
			return nil, false
		}
	}
	var docs []value
	for dec := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		if err := dec.Decode(&doc); errors.Is(err, io.EOF) {
			return docs, true
		} else if err != nil {
			l.reportSyntax(file, data, err)
			return nil, false
		}
		if !l.measure(file, &doc, 0) {
			return nil, false
		}
		if v := (value{l: l, file: file}).at(doc.Content[0], ""); v.set() {
			docs = append(docs, v)
		}
	}
}

var (
	syntaxError   = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
)

func (l *loader) reportSyntax(file string, data []byte, err error) {
	m := syntaxError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(m[1])
	hint := "check the indentation and the quotes, here and just below"
	if at, advice := findPasteError(data, line); at > 0 {
		line, hint = at, advice
	}
	if anchor := unknownAnchor.FindStringSubmatch(m[2]); anchor != nil {
		before, _, _ := bytes.Cut(data, []byte("*"+anchor[1]))
		line, hint = bytes.Count(before, []byte("\n"))+1, "define &"+anchor[1]+" above this line"
	}
	l.report(file, max(line, 1), "not valid YAML: %s; %s", m[2], hint)
}

// findPasteError looks around a syntax error for what editors and web pages slip in,
// and returns its line, or 0.
func findPasteError(data []byte, near int) (int, string) {
	lines := strings.Split(string(data), "\n")
	for i := max(near-2, 0); i < min(near+1, len(lines)); i++ {
		switch line := strings.TrimLeft(lines[i], " "); {
		case strings.HasPrefix(line, "\t"):
			return i + 1, "indent with spaces, not tabs"
		case strings.HasPrefix(line, "```"):
			return i + 1, "remove the Markdown fence"
		case strings.Contains(line, "\u00a0"):
			return i + 1, "this line has a no-break space (U+00A0); type a plain one"
		}
	}
	return 0, ""
}

// measure walks n as if its aliases were written out, and gives up at a limit.
// Every later walk is bounded because this one ended.
func (l *loader) measure(file string, n *yaml.Node, depth int) bool {
	l.values++
	l.text += len(n.Value)
	switch {
	case depth > maxDepth:
		l.report(file, n.Line, "values are nested more than %d deep; does an anchor hold an alias of itself?", maxDepth)
		return false
	case l.values > maxValues || l.text > maxText:
		l.report(file, n.Line, "too large: with its aliases written out, an experiment may have %d values and %d MiB of text", maxValues, maxText>>20)
		return false
	case n.Alias != nil:
		return l.measure(file, n.Alias, depth+1)
	}
	for _, child := range n.Content {
		if !l.measure(file, child, depth+1) {
			return false
		}
	}
	return true
}

// include returns the documents of the file at path, which counts from v's own file.
func (v value) include(path string) []value {
	if v.l.bytes > maxBytes || v.l.values > maxValues || v.l.text > maxText {
		return nil // said already
	}
	path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/"))
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(v.file), path)
	}
	data, err := v.l.read(path)
	if err != nil {
		v.fail("cannot read %s: %v", path, err)
		return nil
	}
	docs, ok := v.l.parse(path, data)
	if ok && len(docs) == 0 {
		v.fail("%s is empty", path)
	}
	return docs
}
