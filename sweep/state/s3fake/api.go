package s3fake

import (
	"crypto/md5"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const pageSize = 1000

type object struct {
	data   []byte
	header http.Header
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

func (r reply) send(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	w.Header().Set("Content-Length", strconv.Itoa(len(r.body)))
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body)
}

func refusal(status int, code string) reply {
	return reply{status, http.Header{}, fmt.Appendf(nil, "<Error><Code>%s</Code><Message>%[1]s</Message></Error>", code)}
}

// Refuse answers with an S3 error, such as 403 AccessDenied.
func Refuse(w http.ResponseWriter, status int, code string) { refusal(status, code).send(w) }

func (s *Server) now() string { return time.Now().Add(s.skew).UTC().Format(http.TimeFormat) }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		Refuse(w, http.StatusBadRequest, "IncompleteBody")
		return
	}
	s.mu.Lock()
	answer := s.answer(r, body)
	w.Header().Set("Date", s.now())
	s.mu.Unlock()
	answer.send(w)
}

func (s *Server) answer(r *http.Request, body []byte) reply {
	bucket, key, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	stored, exists := s.objects[key]
	ifMatch := r.Header.Get("If-Match")
	reads := r.Method == http.MethodGet || r.Method == http.MethodHead
	switch {
	case bucket != s.bucket:
		return refusal(http.StatusNotFound, "NoSuchBucket")
	case s.region != "" && !strings.Contains(r.Header.Get("Authorization"), "/"+s.region+"/s3/"):
		redirect := refusal(http.StatusMovedPermanently, "PermanentRedirect")
		redirect.header.Set("X-Amz-Bucket-Region", s.region)
		return redirect
	case key == "" && r.URL.Query().Get("list-type") == "2":
		return s.list(r.URL.Query())
	case key == "":
		return refusal(http.StatusNotImplemented, "NotImplemented")
	case !exists && (reads || ifMatch != ""):
		return refusal(http.StatusNotFound, "NoSuchKey")
	case ifMatch != "" && ifMatch != stored.header.Get("ETag"), exists && r.Header.Get("If-None-Match") == "*":
		return refusal(http.StatusPreconditionFailed, "PreconditionFailed")
	case reads:
		return reply{http.StatusOK, stored.header, stored.data}
	case r.Method == http.MethodPut:
		return reply{http.StatusOK, s.store(key, body, r.Header).header, nil}
	case r.Method == http.MethodDelete:
		delete(s.objects, key)
		return reply{status: http.StatusNoContent}
	}
	return refusal(http.StatusNotImplemented, "NotImplemented")
}

func (s *Server) store(key string, data []byte, request http.Header) object {
	stored := object{data, http.Header{}}
	stored.header.Set("ETag", fmt.Sprintf(`"%x"`, md5.Sum(data)))
	stored.header.Set("Last-Modified", s.now())
	for name, values := range request {
		if strings.HasPrefix(name, "X-Amz-Meta-") {
			stored.header[name] = values
		}
	}
	s.objects[key] = stored
	return stored
}

type listing struct {
	XMLName               xml.Name `xml:"ListBucketResult"`
	IsTruncated           bool
	NextContinuationToken string `xml:",omitempty"`
	Contents              []listed
}

type listed struct {
	Key  string
	Size int
}

func (s *Server) list(query url.Values) reply {
	prefix, after := query.Get("prefix"), max(query.Get("start-after"), query.Get("continuation-token"))
	var page listing
	for _, key := range slices.Sorted(maps.Keys(s.objects)) {
		if key <= after || !strings.HasPrefix(key, prefix) {
			continue
		}
		if len(page.Contents) == pageSize {
			page.IsTruncated, page.NextContinuationToken = true, page.Contents[pageSize-1].Key
			break
		}
		page.Contents = append(page.Contents, listed{key, len(s.objects[key].data)})
	}
	body, err := xml.Marshal(page)
	if err != nil {
		return refusal(http.StatusInternalServerError, "InternalError")
	}
	return reply{status: http.StatusOK, body: body}
}
