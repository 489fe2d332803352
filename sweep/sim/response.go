package sim

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/samber/lo"
)

type protocol int

const (
	queryProtocol protocol = iota
	ec2Protocol
	jsonProtocol
	restProtocol
	cborProtocol
)

type response struct {
	status int
	header http.Header
	body   []byte
}

var errorStatus = map[string]int{
	"AuthFailure":              http.StatusUnauthorized,
	"AccessDenied":             http.StatusForbidden,
	"InvalidClientTokenId":     http.StatusForbidden,
	"UnauthorizedOperation":    http.StatusForbidden,
	"TooManyRequestsException": http.StatusTooManyRequests,
	"InternalError":            http.StatusInternalServerError,
	"RequestLimitExceeded":     http.StatusServiceUnavailable,
}

type ec2Done struct {
	Return bool `xml:"return"`
}

type ec2Failure struct {
	XMLName xml.Name `xml:"Response"`
	Error   *Error   `xml:"Errors>Error"`
}

type queryFailure struct {
	XMLName xml.Name `xml:"ErrorResponse"`
	Error   *Error
}

type documentFailure struct {
	Type    string `json:"__type"`
	Message string `json:"message"`
}

// encode turns an operation's result into a response. An error that is not AWS's passes through.
func (q *request) encode(result reply, err error) (response, error) {
	out := response{status: http.StatusOK, header: http.Header{}}
	refusal, refused := errors.AsType[*Error](err)
	if refused {
		out.status = lo.ValueOr(errorStatus, refusal.Code, http.StatusBadRequest)
		result = documentFailure{refusal.Code, refusal.Message}
	} else if err != nil {
		return out, err
	}
	switch q.protocol {
	case cborProtocol:
		out.header.Set("Content-Type", "application/cbor")
		out.header.Set("Smithy-Protocol", "rpc-v2-cbor")
		out.body, err = cbor.Marshal(result)
	case jsonProtocol, restProtocol:
		out.header.Set("Content-Type", "application/json")
		if refused {
			out.header.Set("X-Amzn-Errortype", refusal.Code)
		}
		if refused && q.protocol == restProtocol && refusal.Code == "ResourceNotFoundException" {
			out.status = http.StatusNotFound
		}
		out.body, err = json.Marshal(result)
	default:
		out.header.Set("Content-Type", "text/xml")
		out.body, err = q.encodeXML(result, refusal)
	}
	return out, err
}

func (q *request) encodeXML(result reply, refusal *Error) ([]byte, error) {
	element := func(suffix string) xml.StartElement {
		return xml.StartElement{Name: xml.Name{Local: q.action + suffix}}
	}
	var body bytes.Buffer
	var err error
	switch out, root := xml.NewEncoder(&body), element("Response"); {
	case refusal != nil && q.protocol == ec2Protocol:
		err = out.Encode(ec2Failure{Error: refusal})
	case refusal != nil:
		err = out.Encode(queryFailure{Error: refusal})
	case q.protocol == ec2Protocol:
		err = out.EncodeElement(result, root)
	default:
		err = errors.Join(out.EncodeToken(root), out.EncodeElement(result, element("Result")),
			out.EncodeToken(root.End()), out.Close())
	}
	return body.Bytes(), err
}

// timestamp is a time as each protocol writes it.
type timestamp time.Time

func (t timestamp) seconds() float64 { return float64(time.Time(t).UnixMilli()) / 1000 }

func (t timestamp) MarshalText() ([]byte, error) {
	return time.Time(t).UTC().AppendFormat(nil, "2006-01-02T15:04:05.000Z"), nil
}

func (t timestamp) MarshalJSON() ([]byte, error) { return json.Marshal(t.seconds()) }

func (t timestamp) MarshalCBOR() ([]byte, error) {
	const epochTag = 1
	return cbor.Marshal(cbor.Tag{Number: epochTag, Content: t.seconds()})
}

// tag is a tag as every service but EC2 writes it.
type tag struct{ Key, Value string }

func tagsOf(n *node) []tag {
	return lo.Map(slices.Sorted(maps.Keys(n.tags)), func(key string, _ int) tag { return tag{key, n.tags[key]} })
}
