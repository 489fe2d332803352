// Package s3fake is an in-memory S3 for tests: one bucket on a loopback port, addressed in path style,
// with conditional writes, paged listings and a clock of its own.
package s3fake

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
)

// Interceptor stands in front of the fake, to inject faults. It may pass a request on to next.
type Interceptor func(w http.ResponseWriter, r *http.Request, next http.Handler)

// Server is a running fake. It is safe for concurrent use.
type Server struct {
	// URL is the endpoint, as for AWS_ENDPOINT_URL_S3.
	URL    string
	bucket string
	http   *httptest.Server

	mu        sync.Mutex
	objects   map[string]object
	calls     map[string]int
	skew      time.Duration
	region    string
	intercept Interceptor
}

// Start serves one empty bucket until Close.
func Start(bucket string) *Server {
	s := &Server{bucket: bucket, objects: map[string]object{}, calls: map[string]int{}}
	s.http = httptest.NewServer(http.HandlerFunc(s.receive))
	s.URL = s.http.URL
	return s
}

// Close stops the server.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Config points the SDK at the server, with fake keys.
func (s *Server) Config() aws.Config {
	return aws.Config{
		Region:       "us-east-1",
		BaseEndpoint: aws.String(s.URL),
		Credentials:  credentials.NewStaticCredentialsProvider("test", "test", ""),
	}
}

// Advance moves the server's clock, which dates replies and objects. It may be negative.
func (s *Server) Advance(by time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.skew += by
}

// SetRegion makes the server redirect requests that are signed for any other region.
func (s *Server) SetRegion(region string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.region = region
}

// Intercept sends later requests through intercept. Nil ends that.
func (s *Server) Intercept(intercept Interceptor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = intercept
}

// Calls counts the requests so far, by HTTP method.
func (s *Server) Calls() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.calls)
}

// Keys lists the bucket in order.
func (s *Server) Keys() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.objects))
}

// Get returns an object's contents, or nil.
func (s *Server) Get(key string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.objects[key].data)
}

// Put stores an object directly.
func (s *Server) Put(key string, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.store(key, slices.Clone(data), nil)
}

func (s *Server) receive(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.calls[r.Method]++
	intercept := s.intercept
	s.mu.Unlock()
	if intercept == nil {
		s.serve(w, r)
		return
	}
	intercept(w, r, http.HandlerFunc(s.serve))
}
