// Catchline's tactile sensor, for an Arduino Uno or Nano (ATmega328P).
// Samples A0 and A1 and the trigger on D2 at 1300 Hz. docs/how-to/connect-devices.md has the wiring and the
// frame's layout.

#include <Arduino.h>
#include <util/crc16.h>

const uint32_t RATE_HZ = 1300;
const uint32_t BAUD = 115200;
const uint8_t SYNC = 0xA5;
const uint32_t LAST_SEQUENCE = (1UL << 19) - 1;
// Lower numbers are sent only after a reset, so a reset cannot pass for a wrap.
const uint32_t SEQUENCE_AFTER_WRAP = 4096;
const uint8_t QUEUE_LENGTH = 32;

struct Sample {
  uint32_t sequence;
  uint16_t first, second;
  bool trigger;
};

static volatile Sample queue[QUEUE_LENGTH];
static volatile uint8_t head, tail;

static void convert(uint8_t channel) {
  ADMUX = _BV(REFS0) | channel;
  ADCSRA |= _BV(ADSC);
}

ISR(TIMER1_COMPA_vect) {
  queue[head].trigger = !(PIND & _BV(PD2));
  convert(0);
}

ISR(ADC_vect) {
  static uint32_t sequence;
  if (!(ADMUX & _BV(MUX0))) {
    queue[head].first = ADC;
    convert(1);
    return;
  }
  queue[head].second = ADC;
  queue[head].sequence = sequence;
  sequence = sequence == LAST_SEQUENCE ? SEQUENCE_AFTER_WRAP : sequence + 1;
  // A full queue drops this sample, and its missing number tells the reader.
  const uint8_t next = (head + 1) % QUEUE_LENGTH;
  if (next != tail) head = next;
}

void setup() {
  pinMode(2, INPUT_PULLUP);
  Serial.begin(BAUD);
  noInterrupts();
  TIMSK0 = 0;  // The interrupt behind millis() would add jitter.
  DIDR0 = _BV(ADC0D) | _BV(ADC1D);
  ADCSRA = _BV(ADEN) | _BV(ADIE) | _BV(ADPS2) | _BV(ADPS1) | _BV(ADPS0);  // 104 us a conversion.
  TCCR1B = 0;
  TCCR1A = 0;
  TCNT1 = 0;
  OCR1A = (F_CPU + RATE_HZ / 2) / RATE_HZ - 1;
  TCCR1B = _BV(WGM12) | _BV(CS10);
  TIMSK1 = _BV(OCIE1A);
  interrupts();
}

void loop() {
  if (tail == head) return;
  const volatile Sample &sample = queue[tail];
  const uint32_t low = sample.first | (uint32_t)sample.second << 10 |
                       (uint32_t)sample.trigger << 20 | sample.sequence << 21;
  uint8_t frame[8] = {SYNC};
  memcpy(frame + 1, &low, 4);
  frame[5] = sample.sequence >> 11;
  tail = (tail + 1) % QUEUE_LENGTH;

  uint16_t checksum = 0xFFFF;
  for (uint8_t i = 0; i < 6; i++) checksum = _crc_xmodem_update(checksum, frame[i]);
  frame[6] = checksum >> 8;
  frame[7] = checksum;
  Serial.write(frame, sizeof frame);
}
