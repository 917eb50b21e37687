package history

import (
	"compress/gzip"
	"encoding/base64"
	"io"
	"strings"
	"sync"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/self"
)

// stored names its object's uid, which no one knows who creates an object. So a history cannot be brought along.
type stored struct {
	UID       string     `json:"uid"`
	Revisions []Revision `json:"revisions"`
}

// Of returns an object's revisions, the oldest first.
func Of(object jsontree.Object) []Revision {
	var history stored
	text, err := decompress(annotationOf(object))
	if err != nil || kubejson.Unmarshal(text, &history) != nil ||
		history.UID != jsontree.Get[string](object, "metadata.uid") {
		return nil
	}
	return history.Revisions
}

func annotationOf(object jsontree.Object) string {
	text, _ := jsontree.Get[jsontree.Object](object, "metadata.annotations")[self.HistoryAnnotation].(string)
	return text
}

// within returns the annotation's value, in at most room bytes. It gives up the oldest values first, and then the
// oldest revisions.
func (s stored) within(room int) string {
	for next := 0; len(s.Revisions) > 0; next++ {
		if text := jsontree.Text(s); len(text) <= maxBytes {
			if compressed := compress(text); len(compressed) <= room {
				return compressed
			}
		}
		if next < len(s.Revisions) {
			s.Revisions[next].abridge()
		} else {
			s.Revisions = s.Revisions[1:]
		}
	}
	return ""
}

// gzipWriters are kept for the next edit, as each takes a megabyte.
var gzipWriters = sync.Pool{New: func() any {
	writer, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // Only an unknown level is an error.
	return writer
}}

// compress makes a full history about a tenth as long. As JSON it would be half of the object, which the API server
// encodes and decodes many times for each write.
func compress(text string) string {
	var compressed strings.Builder
	encoder := base64.NewEncoder(base64.StdEncoding, &compressed)
	writer := gzipWriters.Get().(*gzip.Writer)
	defer gzipWriters.Put(writer)
	writer.Reset(encoder)
	// Writing to memory cannot fail.
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	_ = encoder.Close()
	return compressed.String()
}

// decompress stops at maxBytes, as anything may be in the annotation that was written while no webhook guarded it.
func decompress(compressed string) ([]byte, error) {
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(compressed)))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(reader, maxBytes))
}
