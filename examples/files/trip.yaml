type: object
required: [city]
properties:
  city: { type: [string, "null"], x-quote: true }
