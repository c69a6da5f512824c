# Builds the sketch with Debian's gcc-avr and arduino-core-avr. The Arduino IDE works as well.
BUILD ?= build
ARDUINO ?= /usr/share/arduino/hardware/arduino/avr
CORE = $(ARDUINO)/cores/arduino
CPP_SOURCES = $(addprefix $(CORE)/,main.cpp HardwareSerial.cpp HardwareSerial0.cpp Print.cpp abi.cpp)
C_OBJECTS = $(addprefix $(BUILD)/,wiring.o wiring_digital.o hooks.o)
FLAGS = -mmcu=atmega328p -DF_CPU=16000000UL -DDECIMAL_DIG=__DECIMAL_DIG__ -Os \
	-ffunction-sections -fdata-sections -Wl,--gc-sections -I$(CORE) -I$(ARDUINO)/variants/standard

$(BUILD)/tactile.hex: $(BUILD)/tactile.elf
	avr-objcopy -O ihex -R .eeprom $< $@

$(BUILD)/tactile.elf: tactile/tactile.ino $(C_OBJECTS)
	avr-gcc $(FLAGS) -std=gnu++11 -fno-exceptions $(C_OBJECTS) $(CPP_SOURCES) -x c++ $< -o $@

$(BUILD)/%.o: $(CORE)/%.c
	mkdir -p $(BUILD)
	avr-gcc $(FLAGS) -c $< -o $@
