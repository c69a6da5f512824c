// Runs firmware in simavr: board FIRMWARE.elf MILLISECONDS > serial bytes.
// A0 is a ramp of 2 mV a millisecond, A1 a steady 4 V, and D2 is pulled low from 300 to 500 ms.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <simavr/avr_adc.h>
#include <simavr/avr_ioport.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>

static avr_t *avr;
static FILE *wire;

static double now_ms(void) { return avr->cycle / 16000.0; }

static avr_irq_t *pin(uint32_t part, int index) { return avr_io_getirq(avr, part, index); }

static void on_byte(avr_irq_t *irq, uint32_t value, void *unused) { fputc(value, wire); }

static void on_conversion(avr_irq_t *irq, uint32_t value, void *unused) {
  avr_raise_irq(pin(AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_ADC0), 2 * now_ms());
  avr_raise_irq(pin(AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_ADC1), 4000);
  avr_raise_irq(pin(AVR_IOCTL_IOPORT_GETIRQ('D'), 2), now_ms() < 300 || now_ms() >= 500);
}

int main(int count, char **arguments) {
  wire = fdopen(dup(1), "w");
  dup2(2, 1);  // simavr prints notes of its own.
  elf_firmware_t firmware = {0};
  if (elf_read_firmware(arguments[1], &firmware)) return 1;
  avr = avr_make_mcu_by_name("atmega328p");
  avr_init(avr);
  avr_load_firmware(avr, &firmware);
  avr->frequency = 16000000;
  avr->vcc = avr->avcc = avr->aref = 5000;
  uint32_t flags = 0;
  avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &flags);
  avr_irq_register_notify(pin(AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_OUTPUT), on_byte, NULL);
  avr_irq_register_notify(pin(AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_OUT_TRIGGER), on_conversion, NULL);
  for (int end_ms = atoi(arguments[2]); now_ms() < end_ms;)
    if (avr_run(avr) == cpu_Crashed) return 1;
  return fclose(wire);
}
