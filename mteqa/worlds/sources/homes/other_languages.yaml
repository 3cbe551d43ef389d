# Short English names, then French, German, Spanish, Italian, Portuguese, Dutch, Polish, Swedish,
# Russian, Chinese and Japanese ones. Case and accents do not matter.
rooms:
  bedroom: bed, bdrm, chambre, schlafzimmer, kinderzimmer, gästezimmer, schlafen, dormitorio, habitación, recámara, camera, cameretta, quarto, dormitório, suíte, slaapkamer, sypialnia, sovrum, спальня, детская, 卧室, 主卧, 次卧, 寝室
  living room: living, salon, séjour, wohnzimmer, wohnen, sala, sala de estar, soggiorno, salotto, woonkamer, huiskamer, pokój dzienny, vardagsrum, гостиная, 客厅, リビング, 居間
  kitchen: cuisine, küche, kueche, kochen, cocina, cucina, cozinha, keuken, kuchnia, kök, кухня, 厨房, キッチン, 台所
  dining room: dining, salle à manger, esszimmer, essen, comedor, sala da pranzo, sala de jantar, eetkamer, jadalnia, matsal, столовая, 餐厅, ダイニング
  bathroom: bath, toilet, toilets, shower, powder room, salle de bain, salle de bains, salle d'eau, sdb, toilettes, toilette, bad, badezimmer, dusche, baño, aseo, cuarto de baño, bagno, banheiro, casa de banho, badkamer, łazienka, badrum, ванная, санузел, туалет, 卫生间, 浴室, トイレ
  hallway: entrance, couloir, entrée, dégagement, palier, flur, diele, gang, pasillo, recibidor, entrada, corridoio, ingresso, disimpegno, corredor, hal, overloop, korytarz, przedpokój, коридор, прихожая, 走廊, 玄关, 廊下, 玄関
  office: bureau, büro, arbeitszimmer, despacho, oficina, ufficio, escritório, kantoor, werkkamer, gabinet, kontor, кабинет, 书房, 書斎
  laundry room: utility, buanderie, waschküche, hauswirtschaftsraum, hwr, lavadero, lavandería, bijkeuken, pralnia, tvättstuga, прачечная
  garage: garaje, cochera, garagem, garaż, гараж, 车库
  storage room: storage, store, cellier, débarras, rangement, abstellraum, trastero, ripostiglio, berging, förråd, кладовая
  walk in closet: closet, wardrobe, dressing, placard, ankleide, vestidor, garderoba, гардеробная
  pantry: speisekammer, despensa, dispensa, spiżarnia
  attic: grenier, combles, dachboden, desván, soffitta, sótão, zolder, poddasze, чердак
  cellar: cave, sous-sol, keller, sótano, cantina, kelder, piwnica, källare, подвал
  stairwell: stairs, staircase, escalier, treppe, treppenhaus, escalera, scala, escada
  terrace: deck, terrasse, terraza, terrazza, terrazzo, terraço, terras, taras, altan, терраса, 露台
  balcony: loggia, balcon, balkon, balcone, varanda, sacada, balkong, балкон, лоджия, 阳台, バルコニー, ベランダ
  garden: lawn, grass, driveway, path, pool, swimming pool, street, roof, plot, carport, jardin, pelouse, allée, piscine, terrain, toit, garten, rasen, einfahrt, grundstück, dach, césped, piscina, giardino, prato, jardim, quintal, tuin, ogród, trädgård, сад, газон, 花园, 庭
objects:
  bed: lit, bett, doppelbett, cama, letto, łóżko, säng, кровать, 床, ベッド
  sofa: canapé, divano, zetel, kanapa, soffa, диван, 沙发, ソファ
  armchair: fauteuil, sessel, sillón, poltrona, fotel, fåtölj, кресло
  chair: chaise, stuhl, silla, sedia, cadeira, stoel, krzesło, stol, стул, 椅子
  stool: tabouret, hocker, taburete, sgabello, kruk, табурет
  table: tisch, esstisch, mesa, tavolo, tafel, bord, стол, 桌, テーブル
  coffee table: table basse, couchtisch, mesa de centro, tavolino, salontafel
  nightstand: table de nuit, table de chevet, chevet, nachttisch, mesita de noche, comodino, nachtkastje
  desk: bureau, schreibtisch, escritorio, scrivania, escrivaninha, biurko, skrivbord
  wardrobe: armoire, penderie, kleiderschrank, armario, ropero, armadio, guarda-roupa, kledingkast, szafa, шкаф, 衣柜
  cabinet: placard, meuble de cuisine, schrank, mueble de cocina, pensile, kast, szafka
  dresser: commode, kommode, cómoda, cassettiera, komoda, byrå, комод
  bookshelf: bibliothèque, bücherregal, librería, libreria, estante, boekenkast, bokhylla
  shelf: étagère, regal, estantería, scaffale, prateleira
  fridge: réfrigérateur, frigo, kühlschrank, frigorífico, nevera, frigorifero, geladeira, koelkast, lodówka, kylskåp, холодильник, 冰箱, 冷蔵庫
  stove: cuisinière, herd, cocina, fogão, fornuis, kuchenka, spis, плита
  oven: four, backofen, horno, forno, piekarnik, ugn, духовка
  dishwasher: lave-vaisselle, geschirrspüler, spülmaschine, lavavajillas, lavastoviglie, vaatwasser, zmywarka
  washing machine: lave-linge, waschmaschine, lavadora, lavatrice, wasmachine, pralka, стиральная машина, 洗衣机
  sink: évier, lavabo, spüle, waschbecken, fregadero, lavello, lavandino, pia, wastafel, umywalka, zlew, раковина
  toilet: toilettes, toilette, inodoro, vaso sanitário, sanita, унитаз, 马桶
  bathtub: baignoire, badewanne, bañera, vasca, banheira, wanna, badkar, ванна, 浴缸
  shower: douche, dusche, ducha, doccia, chuveiro, prysznic, dusch, душ
  television: télévision, téléviseur, fernseher, televisor, televisore, televisão, televisie, telewizor, телевизор, 电视
  lamp: lampe, lampadaire, leuchte, lámpara, lampada, lampa, лампа
  house plant: plante, pflanze, planta, pianta, roślina, växt, растение
  radiator: radiateur, heizkörper, radiador, termosifone, grzejnik, радиатор
  stairs: escalier, treppe, escalera, scala, escada, trap, schody, trappa, лестница
  rug: tapis, teppich, alfombra, tappeto, tapete, dywan, ковёр
  mirror: miroir, spiegel, espejo, specchio, espelho, lustro, зеркало
